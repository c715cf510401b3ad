import { closeBrackets } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { json, jsonParseLinter } from "@codemirror/lang-json";
import { bracketMatching, foldGutter, HighlightStyle, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { linter } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { Annotation, EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { Box } from "@mantine/core";
import { useEffect, useEffectEvent, useMemo, useRef } from "react";
import { formatJson } from "../api";
import { styleNonce } from "./nonce";
import { t } from "./text";

/** CodeMirror's own texts, by the keys that it gives them. */
const phrases = {
  "$ unchanged lines": t("$ unchanged lines"),
  Find: t("Find"),
  Replace: t("Replace"),
  next: t("next"),
  previous: t("previous"),
  all: t("all"),
  "match case": t("match case"),
  regexp: t("regexp"),
  "by word": t("by word"),
  replace: t("replace"),
  "replace all": t("replace all"),
};

/** The console's look for any CodeMirror view, and the nonce without which it gets no style. */
export const codeTheme: Extension = [
  EditorView.cspNonce.of(styleNonce),
  EditorView.lineWrapping,
  EditorState.phrases.of(phrases),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.propertyName, color: "var(--code-key)" },
      { tag: tags.string, color: "var(--code-string)" },
      { tag: [tags.number, tags.bool, tags.null], color: "var(--code-literal)" },
    ]),
  ),
  EditorView.theme({
    "&": { fontSize: "12.5px", height: "100%", maxHeight: "inherit" },
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { fontFamily: "var(--mantine-font-family-monospace)", lineHeight: "1.55" },
    ".cm-content": { padding: "8px 0", caretColor: "var(--mantine-color-text)" },
    ".cm-gutters": { background: "transparent", border: "none", color: "var(--mantine-color-placeholder)" },
    ".cm-tooltip, .cm-panels, .cm-foldPlaceholder": {
      background: "var(--surface)",
      color: "var(--mantine-color-text)",
      border: "1px solid var(--line)",
    },
  }),
];

const reading = [codeTheme, json(), foldGutter(), keymap.of(searchKeymap)];
const writing = [
  lineNumbers(),
  history(),
  indentOnInput(),
  bracketMatching(),
  closeBrackets(),
  // A field that may be left empty is not at fault for it.
  linter((view) => (view.state.doc.length ? jsonParseLinter()(view) : [])),
  keymap.of([...defaultKeymap, ...historyKeymap]),
];
const fromOutside = Annotation.define<boolean>();

interface EditorProps {
  /** The accessible name. */
  label: string;
  value: string;
  /** Without it the text is read-only. */
  onChange?: (text: string) => void;
  height?: number | string;
  maxHeight?: number | string;
  /** More for CodeMirror. A new value makes a new view, so keep it stable. */
  extensions?: Extension;
}

export function JsonEditor({ label, value, onChange, height, maxHeight, extensions }: EditorProps) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const editable = onChange !== undefined;
  const currentText = useEffectEvent(() => value);
  const report = useEffectEvent((text: string) => onChange?.(text));

  useEffect(() => {
    const created = new EditorView({
      parent: host.current ?? undefined,
      doc: currentText(),
      extensions: [
        extensions ?? [],
        editable ? writing : EditorState.readOnly.of(true),
        reading,
        EditorView.contentAttributes.of({ "aria-label": label }),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          if (docChanged && !transactions.some((step) => step.annotation(fromOutside))) report(state.doc.toString());
        }),
      ],
    });
    view.current = created;
    return () => created.destroy();
  }, [label, editable, extensions]);

  useEffect(() => {
    const doc = view.current?.state.doc;
    if (doc && doc.toString() !== value) {
      view.current?.dispatch({ changes: { from: 0, to: doc.length, insert: value }, annotations: fromOutside.of(true) });
    }
  }, [value]);

  return <Box ref={host} className="code" h={height} mah={maxHeight} />;
}

/** Shows a value as JSON that can be folded, searched and copied, however large it is. */
export function JsonView({
  value,
  maxHeight = 360,
  ...rest
}: Pick<EditorProps, "label" | "maxHeight" | "extensions"> & { value: unknown }) {
  const text = useMemo(() => formatJson(value), [value]);
  return <JsonEditor value={text} maxHeight={maxHeight} {...rest} />;
}
