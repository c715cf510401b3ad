import { TagsInput, TextInput } from "@mantine/core";
import { useNavigate } from "react-router";
import { api } from "../api";
import { ObjectField } from "../form/ObjectField";
import { FormDialog } from "../ui/dialog";
import { labelPairs, objectIn, useFields } from "../ui/fields";
import { runPath } from "../ui/links";
import { useBlankInput, WorkflowInput } from "../ui/workflows";

export function StartDialog({ workflow }: { workflow: string }) {
  const navigate = useNavigate();
  const { values, value, text } = useFields({
    name: workflow,
    input: undefined as string | undefined,
    correlationId: "",
    labels: [] as string[],
  });
  const blank = useBlankInput(values.name);
  const input = values.input ?? blank;
  const start = () =>
    api.post<string>("/workflow", {
      name: values.name,
      input: objectIn("Input", input),
      correlationId: values.correlationId || undefined,
      labels: Object.fromEntries(labelPairs(values.labels)),
    });
  return (
    <FormDialog title="Start a run" verb="Start" size="lg" submit={start} onSuccess={(id) => navigate(runPath(id))}>
      <WorkflowInput required data-autofocus {...value("name")} />
      <ObjectField label="Input" {...value("input")} value={input} />
      <TextInput label="Correlation id" {...text("correlationId")} />
      <TagsInput label="Labels" placeholder="key=value" splitChars={[]} {...value("labels")} />
    </FormDialog>
  );
}
