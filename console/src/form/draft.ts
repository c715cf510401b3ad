import { useState } from "react";
import { useBlock } from "./state";

export interface Drafting {
  value: string;
  /** Says why a text cannot be taken. It is given the text trimmed, as onCommit is. */
  refuse: (text: string) => string | undefined;
  onCommit: (text: string) => void;
  /** Takes each acceptable text as it is typed, and not only on Enter or leaving. */
  eager?: boolean;
}

/** Holds text that passes through unusable states as it is typed. Refused text stays on show, and blocks the form around it. */
export function useDraft({ value, refuse, onCommit, eager }: Drafting) {
  /** What is typed, and the value from before the typing. */
  const [draft, setDraft] = useState<{ text: string; before: string }>();
  const typed = draft?.text.trim();
  const refusal = typed === undefined || typed === draft?.before ? undefined : refuse(typed);
  useBlock(refusal !== undefined);
  // An undo, or the removal of a row above, has put another value here.
  if (refusal && value !== draft?.before) setDraft(undefined);

  return {
    text: draft?.text ?? value,
    refusal,
    typing: draft !== undefined,
    untaken: draft !== undefined && (!eager || refusal !== undefined),
    type(text: string) {
      const before = draft?.before ?? value;
      setDraft({ text, before });
      if (!eager) return;
      // The 86 of a refused 86,400 must not stay behind.
      if (!refuse(text.trim())) onCommit(text.trim());
      else if (value !== before) onCommit(before);
    },
    settle() {
      if (refusal) return;
      if (!eager && typed !== undefined && draft?.text !== value && typed !== value) onCommit(typed);
      setDraft(undefined);
    },
    drop: () => setDraft(undefined),
  };
}

/** Reports text trimmed, but shows it as typed, so that a space can be typed between two words. */
export function useTrimmed(value: string, onChange: (text: string) => void) {
  const [typed, setTyped] = useState(value);
  return {
    value: typed.trim() === value ? typed : value,
    onChange(text: string) {
      setTyped(text);
      onChange(text.trim());
    },
  };
}
