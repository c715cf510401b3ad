import { autocompletion, type CompletionContext } from "@codemirror/autocomplete";
import { EditorView } from "@codemirror/view";
import { Alert, Button } from "@mantine/core";
import { useEffect, useEffectEvent, useMemo, useRef } from "react";
import { getIn, type Json, parse, parseMembers, print } from "../../form/json";
import { openReference } from "../../form/reference";
import { JsonEditor } from "../../ui/Code";
import type { Step } from "../document/steps";
import { t } from "../text";
import { useReferences } from "./completion";
import type { Session } from "./history";

/** Text that is not a definition yet. */
export interface Malformed {
  text: string;
  reason: string;
}

interface Props {
  session: Session;
  step?: Step;
  malformed?: Malformed;
  onMalformed: (malformed?: Malformed) => void;
}

/** The document as JSON. Each change that parses goes to the graph at once. */
export function JsonPane({ session, step, malformed, onMalformed }: Props) {
  const { doc, text: typed, edit } = session;
  const text = useMemo(() => typed ?? print(doc, true), [doc, typed]);
  const host = useRef<HTMLDivElement>(null);

  const offered = useReferences(session);
  const references = useRef(offered);
  references.current = offered;
  const completion = useMemo(() => {
    function offer({ state, pos }: CompletionContext) {
      const open = openReference(state.sliceDoc(state.doc.lineAt(pos).from, pos));
      const closing = state.sliceDoc(pos, pos + 1) === "}" ? "" : "}";
      const options = references.current.map(({ path, about }) => ({ label: path, detail: about, apply: path + closing }));
      return open ? { from: pos - open.typed.length, options } : null;
    }
    return autocompletion({ override: [offer], icons: false });
  }, []);

  const scrollToStep = useEffectEvent(() => {
    const view = host.current && EditorView.findFromDOM(host.current);
    if (!view || !step || malformed || view.hasFocus) return;
    const starts = new Map<Json, number>();
    const anchor = starts.get(getIn(parse(view.state.doc.toString(), starts), step.path) ?? null) ?? 0;
    view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "start", yMargin: 24 }) });
  });
  useEffect(() => {
    if (step) scrollToStep();
  }, [step]);

  function change(changed: string) {
    try {
      edit({ doc: parseMembers(changed), text: changed }, "json");
      onMalformed();
    } catch (error) {
      onMalformed({ text: changed, reason: (error as Error).message });
    }
  }

  return (
    <div className="json-pane" ref={host} data-own-undo>
      <JsonEditor label={t("Definition as JSON")} value={malformed?.text ?? text} onChange={change} extensions={completion} />
      {malformed && (
        <Alert color="red" radius={0} p="xs" className="wrap">
          {malformed.reason}{" "}
          <Button size="compact-xs" variant="default" onClick={() => onMalformed()}>
            {t("Go back to the last valid JSON")}
          </Button>
        </Alert>
      )}
    </div>
  );
}
