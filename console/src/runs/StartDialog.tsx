import { TextInput } from "@mantine/core";
import { useNavigate } from "react-router";
import { api, startOnce } from "../api";
import { ObjectField } from "../form/ObjectField";
import { FormDialog } from "../ui/dialog";
import { LabelsField, labelPairs, objectIn, useFields } from "../ui/fields";
import { runPath } from "../ui/links";
import type { Submission } from "../ui/submission";
import { useBlankInput, WorkflowInput } from "../ui/workflows";
import { t } from "./text";

export function StartDialog({ workflow }: { workflow: string }) {
  const navigate = useNavigate();
  const form = useFields({ name: workflow, input: undefined as string | undefined, correlationId: "", labels: [] as string[] });
  const { values, value, text } = form;
  const blank = useBlankInput(values.name);
  const input = form.typed.input ?? blank;
  const start = ({ key }: Submission) =>
    api.post<string>("/workflow", {
      name: values.name,
      input: objectIn(t("Input"), input),
      correlationId: values.correlationId || undefined,
      labels: Object.fromEntries(labelPairs(values.labels)),
      ...startOnce(key),
    });
  return (
    <FormDialog
      title={t("Start a run")}
      verb={t("Start")}
      size="lg"
      form={form}
      submit={start}
      onSuccess={(id) => navigate(runPath(id))}
    >
      <WorkflowInput required data-autofocus {...value("name")} />
      <ObjectField label={t("Input")} {...value("input")} value={input} />
      <TextInput label={t("Correlation id")} {...text("correlationId")} />
      <LabelsField {...value("labels")} />
    </FormDialog>
  );
}
