import { TextInput, type TextInputProps } from "@mantine/core";
import { useState } from "react";
import { useBlock } from "./state";

interface Props extends Omit<TextInputProps, "value" | "onChange"> {
  value: string;
  /** Says why a text cannot be taken. It is given the text trimmed, as onCommit is. */
  refuse: (text: string) => string | undefined;
  onCommit: (text: string) => void;
  /** Takes each acceptable text as it is typed, and not only on Enter or leaving. */
  eager?: boolean;
}

/**
 * An input for text that passes through unusable states as it is typed, such as a name that must be unique.
 * Refused text stays on show, and blocks the form around it.
 */
export function DraftInput({ value, refuse, onCommit, eager, error, ...input }: Props) {
  /** What is typed, and the value from before the typing. */
  const [draft, setDraft] = useState<{ text: string; before: string }>();
  const typed = draft?.text.trim();
  const refusal = typed === undefined || typed === draft?.before ? undefined : refuse(typed);
  useBlock(refusal !== undefined);

  function type(text: string) {
    const before = draft?.before ?? value;
    setDraft({ text, before });
    if (!eager) return;
    // The 86 of a refused 86,400 must not stay behind.
    if (!refuse(text.trim())) onCommit(text.trim());
    else if (value !== before) onCommit(before);
  }

  function settle() {
    if (refusal) return;
    if (!eager && typed !== undefined && draft?.text !== value && typed !== value) onCommit(typed);
    setDraft(undefined);
  }

  // Escape drops text that has not been taken, and must not also close a dialog around it.
  const untaken = draft !== undefined && (!eager || refusal !== undefined);
  return (
    <TextInput
      size="xs"
      spellCheck={false}
      autoComplete="off"
      {...input}
      value={draft?.text ?? value}
      error={refusal ?? error}
      data-own-undo={draft === undefined ? undefined : true}
      data-mantine-stop-propagation={untaken || undefined}
      onChange={(event) => type(event.currentTarget.value)}
      onBlur={settle}
      onKeyDown={(event) => {
        // Enter also confirms the characters of an input method.
        if (event.nativeEvent.isComposing) return;
        if (event.key === "Enter") {
          // It settles the text, and must not also submit a form around it.
          if (untaken) event.preventDefault();
          settle();
        }
        if (event.key === "Escape" && untaken) setDraft(undefined);
      }}
    />
  );
}
