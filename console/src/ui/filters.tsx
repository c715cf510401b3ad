import { TextInput, type TextInputProps } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { useState } from "react";
import { useSearchParams } from "react-router";

export type Changes = Record<string, string | number | string[] | null | undefined>;

/** State that lives in the URL, so that it can be bookmarked and sent. Any change but of `page` returns to the first page. */
export function useUrlState() {
  const [params, setParams] = useSearchParams();
  const set = (changes: Changes) => {
    // The address bar is ahead of `params` while a render is under way.
    const next = new URLSearchParams(location.search);
    for (const [name, value] of Object.entries({ page: null, ...changes })) {
      next.delete(name);
      for (const one of [value].flat()) if (one) next.append(name, String(one));
    }
    setParams(next, { replace: true });
  };
  return { params, get: (name: string) => params.get(name) ?? "", set, clear: () => setParams({}) };
}

/** Holds what is being typed, and passes it on after a pause, so that the URL never interrupts an input method. */
export function useTyping(value: string, commit: (text: string) => void) {
  const [draft, setDraft] = useState({ base: value, sent: value, text: value });
  if (draft.base !== value) setDraft({ base: value, sent: value, text: value === draft.sent ? draft.text : value });
  const later = useDebouncedCallback((text: string) => {
    setDraft((old) => ({ ...old, sent: text }));
    commit(text);
  }, 300);
  const onChange = (text: string) => {
    setDraft((old) => ({ ...old, text }));
    later(text);
  };
  return { value: draft.text, onChange };
}

/** A text box for one parameter of the URL. */
export function TextFilter({ name, label, ...input }: { name: string; label: string } & TextInputProps) {
  const url = useUrlState();
  const { value, onChange } = useTyping(url.get(name), (text) => url.set({ [name]: text }));
  return (
    <TextInput
      aria-label={label}
      placeholder={label}
      {...input}
      value={value}
      onChange={(event) => onChange(event.target.value)}
    />
  );
}
