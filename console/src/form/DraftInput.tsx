import { TextInput, type TextInputProps } from "@mantine/core";
import { type Drafting, useDraft } from "./draft";

/** An input that refuses some texts, such as a name that must be unique. */
export function DraftInput({
  value,
  refuse,
  onCommit,
  eager,
  error,
  ...input
}: Drafting & Omit<TextInputProps, "value" | "onChange">) {
  const draft = useDraft({ value, refuse, onCommit, eager });
  return (
    <TextInput
      size="xs"
      spellCheck={false}
      autoComplete="off"
      {...input}
      value={draft.text}
      error={draft.refusal ?? error}
      data-own-undo={draft.typing || undefined}
      // Escape drops text that has not been taken, and must not also close a dialog around it.
      data-mantine-stop-propagation={draft.untaken || undefined}
      onChange={(event) => draft.type(event.currentTarget.value)}
      onBlur={draft.settle}
      onKeyDown={(event) => {
        // Enter also confirms the characters of an input method.
        if (event.nativeEvent.isComposing) return;
        if (event.key === "Enter") {
          // It settles the text, and must not also submit a form around it.
          if (draft.untaken) event.preventDefault();
          draft.settle();
        }
        if (event.key === "Escape" && draft.untaken) draft.drop();
      }}
    />
  );
}
