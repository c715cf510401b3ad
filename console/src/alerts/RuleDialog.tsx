import { Autocomplete, Select, TextInput } from "@mantine/core";
import { formatJson, type Stored } from "../api";
import { DurationField } from "../form/AmountFields";
import { FormDialog } from "../ui/dialog";
import { FieldRow, JsonField, LabelsField, labelPairs, objectIn, useFields, zones } from "../ui/fields";
import type { Submission } from "../ui/submission";
import { WorkflowInput } from "../ui/workflows";
import { labelTexts, type Rule, ruleRoute, ruleTypes } from "./rule";
import { t } from "./text";

/** Members that the form does not show, such as headers, are saved as they were. */
export function RuleDialog({ stored }: { stored?: Stored<Rule> }) {
  const rule = stored?.value;
  const form = useFields(
    {
      name: rule?.name ?? "",
      type: rule?.type ?? "RUN_FAILED",
      to: rule?.url ?? rule?.sink ?? "",
      groupSeconds: rule?.groupSeconds ?? 300,
      workflowName: rule?.workflowName ?? "",
      labels: labelTexts(rule?.labels),
      seconds: rule?.seconds ?? 600,
      at: rule?.at ?? "",
      zoneId: rule?.zoneId ?? (rule?.at ? "UTC" : Intl.DateTimeFormat().resolvedOptions().timeZone),
      taskType: rule?.taskType ?? "",
      scheduleName: rule?.scheduleName ?? "",
      partition: rule?.partition ?? "",
      template: rule?.template ? formatJson(rule.template) : "",
    },
    { to: ["url", "sink"] },
  );
  const { values, value, text } = form;
  const { name, type, to } = values;
  const aboutFailure = type === "RUN_FAILED" || type === "COMPENSATION_FAILED";
  const aboutRuns = aboutFailure || type === "RUN_LATE";
  const aboutQueue = type === "QUEUE_OLD" || type === "NO_POLLER";
  const aboutPartition = type === "PARTITION_LATE";
  const byClock = aboutPartition || (type === "RUN_LATE" && values.at !== "");
  const timed = !aboutFailure && !byClock;

  async function submit({ base, review, save }: Submission<Rule>) {
    const only = <T,>(wanted: boolean, member: T) => (wanted && member !== "" ? member : undefined);
    const isUrl = /^https?:/i.test(to);
    const body = {
      ...base,
      name,
      type,
      url: only(isUrl, to),
      sink: only(!isUrl, to),
      groupSeconds: values.groupSeconds,
      workflowName: only(aboutRuns || aboutPartition, values.workflowName),
      partition: only(aboutPartition, values.partition),
      labels: only(aboutRuns, Object.fromEntries(labelPairs(values.labels))),
      seconds: only(timed, values.seconds),
      at: only(byClock, values.at),
      zoneId: only(byClock, values.zoneId),
      taskType: only(aboutQueue, values.taskType),
      scheduleName: only(type === "SCHEDULE_MISSED", values.scheduleName),
      template: values.template.trim() ? objectIn(t("Template"), values.template) : undefined,
    };
    await review("/metadata/alerts/review", body);
    await save("POST", "/metadata/alerts", body, ruleRoute(name));
  }

  return (
    <FormDialog
      title={rule ? t("Edit {{name}}", { name }) : t("New alert rule")}
      verb={t("Save")}
      size="lg"
      form={form}
      stored={stored}
      submit={submit}
      done={t("Saved {{name}}.", { name })}
    >
      <FieldRow>
        <TextInput label={t("Name")} required disabled={Boolean(rule)} data-autofocus {...text("name")} />
        <Select label={t("When")} data={ruleTypes} allowDeselect={false} {...value("type")} />
      </FieldRow>
      {aboutRuns && (
        <FieldRow>
          <WorkflowInput placeholder={t("Any")} {...value("workflowName")} />
          <LabelsField {...value("labels")} />
        </FieldRow>
      )}
      {aboutPartition && (
        <FieldRow>
          <WorkflowInput required {...value("workflowName")} />
          <TextInput label={t("Partition")} placeholder={t("Yesterday: ${scheduledDate-1d}")} {...text("partition")} />
        </FieldRow>
      )}
      {!aboutFailure && (
        <FieldRow>
          {aboutQueue && <TextInput label={t("Task type")} required {...text("taskType")} />}
          {type === "SCHEDULE_MISSED" && <TextInput label={t("Schedule")} required {...text("scheduleName")} />}
          {timed && <DurationField label={t("After")} required min={1} {...value("seconds")} />}
          {type === "RUN_LATE" && <TextInput type="time" label={t("Or at this time of day")} {...text("at")} />}
          {aboutPartition && <TextInput type="time" label={t("Complete by")} required {...text("at")} />}
          {byClock && <Autocomplete label={t("Time zone")} limit={50} data={zones} {...value("zoneId")} />}
        </FieldRow>
      )}
      <TextInput label={t("Send to")} description={t("A webhook's URL, or the name of an event.")} required {...text("to")} />
      <DurationField label={t("Group repeats for")} required {...value("groupSeconds")} />
      <JsonField
        label={t("Template")}
        description={t("Optional JSON to send in place of the alert, in the form that a chat tool wants.")}
        height={84}
        {...value("template")}
      />
    </FormDialog>
  );
}
