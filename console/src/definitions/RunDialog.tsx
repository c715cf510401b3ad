import { Alert, Anchor, Text, TextInput } from "@mantine/core";
import { Link, useNavigate } from "react-router";
import { startOnce } from "../api";
import { asMembers, asText, asTexts, type Json, type Members, parseMembers, print } from "../form/json";
import { ObjectField } from "../form/ObjectField";
import { FormDialog } from "../ui/dialog";
import { useFields } from "../ui/fields";
import { runPath } from "../ui/links";
import type { Submission } from "../ui/submission";
import { post } from "./server";
import { t } from "./text";

const started = (id: string) => (
  <Alert color="teal">
    {t("The run has started.")}{" "}
    <Anchor component={Link} to={runPath(id)} target="_blank" size="sm">
      {t("Follow it in a new tab")}
    </Anchor>
  </Alert>
);

/** With `draft` it runs the document as it is, without saving it, and stays on the page. */
export function RunDialog({ doc, draft }: { doc: Members; draft?: boolean }) {
  const navigate = useNavigate();
  const name = asText(doc.get("name"));
  const declared = asTexts(doc.get("inputParameters")).map((key): [string, Json] => [key, ""]);
  const form = useFields({
    input: print(new Map([...declared, ...asMembers(doc.get("inputTemplate"))]), true),
    correlationId: "",
    partition: "",
  });

  const { values, value, text } = form;

  function start({ key }: Submission) {
    const request: Members = new Map<string, Json>([
      ["name", name],
      ["input", parseMembers(values.input.trim() || "{}")],
    ]);
    const optional = {
      version: doc.get("version"),
      correlationId: values.correlationId,
      partition: values.partition,
      workflowDef: draft && doc,
      ...startOnce(key),
    };
    for (const [field, member] of Object.entries(optional)) if (member) request.set(field, member);
    return post("/workflow", request);
  }

  return (
    <FormDialog
      title={t("Run {{name}}", { name })}
      verb={t("Start run")}
      size="lg"
      form={form}
      submit={start}
      outcome={draft ? started : undefined}
      onSuccess={(id) => draft || navigate(runPath(id))}
    >
      {draft && (
        <Text size="sm" c="dimmed">
          {t("This runs the workflow as it is in the editor, without saving it. Its tasks run for real.")}
        </Text>
      )}
      <ObjectField label={t("Input")} {...value("input")} />
      <TextInput label={t("Correlation id")} {...text("correlationId")} />
      <TextInput label={t("Partition")} {...text("partition")} />
    </FormDialog>
  );
}
