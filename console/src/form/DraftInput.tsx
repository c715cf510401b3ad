import { TextInput, type TextInputProps } from "@mantine/core";
import { useState } from "react";

interface Props extends Omit<TextInputProps, "value" | "onChange"> {
  value: string;
  /** Says why a text cannot be taken. */
  refuse: (text: string) => string | undefined;
  onCommit: (text: string) => void;
  /** Takes each acceptable text as it is typed, and not only on Enter or leaving. */
  eager?: boolean;
}

/** An input for text that passes through unusable states as it is typed, such as a name that must be unique. */
export function DraftInput({ value, refuse, onCommit, eager, error, ...input }: Props) {
  const [draft, setDraft] = useState<string>();
  const refusal = draft === undefined || draft === value ? undefined : refuse(draft);

  function settle() {
    if (draft !== undefined && draft !== value && !refusal) onCommit(draft);
    setDraft(undefined);
  }

  return (
    <TextInput
      size="xs"
      spellCheck={false}
      autoComplete="off"
      {...input}
      value={draft ?? value}
      error={refusal ?? error}
      data-own-undo={draft === undefined ? undefined : true}
      // Escape drops the draft, and must not also close a dialog around it.
      data-mantine-stop-propagation={draft === undefined ? undefined : true}
      onChange={({ currentTarget: { value: text } }) => {
        const taken = eager && !refuse(text);
        if (taken) onCommit(text);
        setDraft(taken ? undefined : text);
      }}
      onBlur={settle}
      onKeyDown={(event) => {
        // Enter also confirms the characters of an input method.
        if (event.nativeEvent.isComposing) return;
        if (event.key === "Enter" && draft !== undefined) {
          // It settles the text, and must not also submit a form around it.
          event.preventDefault();
          if (!refusal) settle();
        }
        if (event.key === "Escape") setDraft(undefined);
      }}
    />
  );
}
