import { TextInput } from "@mantine/core";
import { useNavigate } from "react-router";
import { api, startOnce } from "../api";
import { ObjectField } from "../form/ObjectField";
import { FormDialog } from "../ui/dialog";
import { FieldRow, LabelsField, labelPairs, objectIn, useFields } from "../ui/fields";
import { runPath } from "../ui/links";
import type { Submission } from "../ui/submission";
import { useBlankInput, WorkflowInput } from "../ui/workflows";
import { t } from "./text";

export function StartDialog({ workflow, partition = "" }: { workflow: string; partition?: string }) {
  const navigate = useNavigate();
  const form = useFields({
    name: workflow,
    input: undefined as string | undefined,
    correlationId: "",
    partition,
    labels: [] as string[],
  });
  const { values, value, text } = form;
  const blank = useBlankInput(values.name);
  const input = form.typed.input ?? blank;
  const start = ({ key }: Submission) =>
    api.post<string>("/workflow", {
      name: values.name,
      input: objectIn(t("Input"), input),
      correlationId: values.correlationId || undefined,
      partition: values.partition || undefined,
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
      <FieldRow>
        <TextInput label={t("Correlation id")} {...text("correlationId")} />
        <TextInput label={t("Partition")} {...text("partition")} />
      </FieldRow>
      <LabelsField {...value("labels")} />
    </FormDialog>
  );
}
