import { Alert } from "@mantine/core";
import { useState } from "react";
import { api, formatJson } from "../api";
import { JsonView } from "../ui/Code";
import { FormDialog } from "../ui/dialog";
import { JsonField, jsonIn } from "../ui/fields";
import { plural } from "../ui/format";
import { type Handler, useLatestEntry } from "./handler";

interface Trial {
  matched: boolean;
  actions: unknown[];
  reason?: string;
}

function outcome({ matched, actions, reason }: Trial) {
  if (!matched)
    return (
      <Alert color={reason ? "red" : "gray"}>
        {reason ? `The condition failed: ${reason}` : "The condition is false, so nothing would happen."}
      </Alert>
    );
  return (
    <>
      <Alert color="teal">It matches, and would cause {plural(actions.length, "action")}.</Alert>
      <JsonView label="The actions" value={actions} maxHeight={260} />
    </>
  );
}

export function DryRunDialog({ handler }: { handler: Handler }) {
  const latest = useLatestEntry(handler.event);
  const [typed, setTyped] = useState<string>();
  const payload = typed ?? formatJson(latest?.payload ?? {});
  const test = () => api.post<Trial>("/event/test", { handler: handler.name, payload: jsonIn("Payload", payload) });
  return (
    <FormDialog title={`Dry run of ${handler.name}`} verb="Try it" size="xl" submit={test} outcome={outcome}>
      <JsonField
        label="Payload"
        description={`Nothing is changed.${latest ? " This starts as the event's latest message." : ""}`}
        height={180}
        value={payload}
        onChange={setTyped}
      />
    </FormDialog>
  );
}
