import { TagsInput, TextInput } from "@mantine/core";
import { useNavigate } from "react-router";
import { api } from "../api";
import { FormDialog } from "../ui/dialog";
import { JsonField, labelPairs, objectIn, useFields, WorkflowInput } from "../ui/fields";
import { runPath } from "../ui/links";

export function StartDialog({ workflow }: { workflow: string }) {
  const navigate = useNavigate();
  const { values, value, text } = useFields({ name: workflow, input: "{}", correlationId: "", labels: [] as string[] });
  const start = () =>
    api.post<string>("/workflow", {
      name: values.name,
      input: objectIn("Input", values.input),
      correlationId: values.correlationId || undefined,
      labels: Object.fromEntries(labelPairs(values.labels)),
    });
  return (
    <FormDialog title="Start a run" verb="Start" size="lg" submit={start} onSuccess={(id) => navigate(runPath(id))}>
      <WorkflowInput required data-autofocus {...value("name")} />
      <JsonField label="Input" {...value("input")} />
      <TextInput label="Correlation id" {...text("correlationId")} />
      <TagsInput label="Labels" placeholder="key=value" splitChars={[]} {...value("labels")} />
    </FormDialog>
  );
}
