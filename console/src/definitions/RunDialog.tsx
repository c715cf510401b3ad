import { Alert, Anchor, Text } from "@mantine/core";
import { useState } from "react";
import { Link, useNavigate } from "react-router";
import { type Field, Fields } from "../form/Fields";
import { asMembers, asText, asTexts, type Json, type Members, setIn } from "../form/json";
import { FormDialog } from "../ui/dialog";
import { runPath } from "../ui/links";
import { post } from "./server";

const fields: Field[] = [
  { label: "Input", control: "members", at: ["input"], noun: "input" },
  { label: "Correlation id", control: "text", at: ["correlationId"], placeholder: "Optional" },
];

const started = (id: string) => (
  <Alert color="teal">
    The run has started.{" "}
    <Anchor component={Link} to={runPath(id)} target="_blank" size="sm">
      Follow it in a new tab
    </Anchor>
  </Alert>
);

/** With `draft` it runs the document as it is, without saving it, and stays on the page. */
export function RunDialog({ doc, draft }: { doc: Members; draft?: boolean }) {
  const navigate = useNavigate();
  const name = asText(doc.get("name"));
  const [request, setRequest] = useState<Members>(() => {
    const declared = asTexts(doc.get("inputParameters")).map((key): [string, Json] => [key, ""]);
    return new Map([["input", new Map([...declared, ...asMembers(doc.get("inputTemplate"))])]]);
  });

  function start() {
    const named = setIn(setIn(request, ["name"], name), ["version"], doc.get("version"));
    return post("/workflow", setIn(named, ["workflowDef"], draft ? doc : undefined));
  }

  return (
    <FormDialog
      title={`Run ${name}`}
      verb="Start run"
      submit={start}
      outcome={draft ? started : undefined}
      onSuccess={(id) => draft || navigate(runPath(id))}
    >
      {draft && (
        <Text size="sm" c="dimmed">
          This runs the workflow as it is in the editor, without saving it. Its tasks run for real.
        </Text>
      )}
      <Fields fields={fields} of={request} onChange={(at, value) => setRequest(setIn(request, at, value))} />
    </FormDialog>
  );
}
