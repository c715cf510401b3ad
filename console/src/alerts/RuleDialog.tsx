import { Autocomplete, Group, NumberInput, Select, TagsInput, TextInput } from "@mantine/core";
import { api, formatJson } from "../api";
import { FormDialog } from "../ui/dialog";
import { JsonField, labelPairs, objectIn, useFields, zones } from "../ui/fields";
import { WorkflowInput } from "../ui/workflows";
import { labelTexts, type Rule, ruleTypes } from "./rule";

/** Members that the form does not show, such as headers, are saved as they were. */
export function RuleDialog({ rule }: { rule?: Rule }) {
  const { values, value, text } = useFields({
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
    template: rule?.template ? formatJson(rule.template) : "",
  });
  const { name, type, to } = values;
  const aboutRuns = type === "RUN_FAILED" || type === "RUN_LATE";
  const aboutQueue = type === "QUEUE_OLD" || type === "NO_POLLER";
  const byClock = type === "RUN_LATE" && values.at !== "";
  const timed = type !== "RUN_FAILED" && !byClock;

  async function save() {
    if (!rule && (await api.get<Rule[]>("/metadata/alerts")).some((other) => other.name === name)) {
      throw new Error(`There is already a rule named ${name}.`);
    }
    const only = <T,>(wanted: boolean, member: T) => (wanted && member !== "" ? member : undefined);
    const isUrl = /^https?:/i.test(to);
    return api.post("/metadata/alerts", {
      ...rule,
      name,
      type,
      url: only(isUrl, to),
      sink: only(!isUrl, to),
      groupSeconds: values.groupSeconds,
      workflowName: only(aboutRuns, values.workflowName),
      labels: only(aboutRuns, Object.fromEntries(labelPairs(values.labels))),
      seconds: only(timed, values.seconds),
      at: only(byClock, values.at),
      zoneId: only(byClock, values.zoneId),
      taskType: only(aboutQueue, values.taskType),
      scheduleName: only(type === "SCHEDULE_MISSED", values.scheduleName),
      template: values.template.trim() ? objectIn("Template", values.template) : undefined,
    });
  }

  return (
    <FormDialog title={rule ? `Edit ${rule.name}` : "New alert rule"} verb="Save" size="lg" submit={save} done={`Saved ${name}.`}>
      <Group grow>
        <TextInput label="Name" required disabled={Boolean(rule)} data-autofocus {...text("name")} />
        <Select label="When" data={ruleTypes} allowDeselect={false} {...value("type")} />
      </Group>
      {aboutRuns && (
        <Group grow align="flex-start">
          <WorkflowInput placeholder="Any" {...value("workflowName")} />
          <TagsInput label="Labels" placeholder="key=value" splitChars={[]} {...value("labels")} />
        </Group>
      )}
      {type !== "RUN_FAILED" && (
        <Group grow>
          {aboutQueue && <TextInput label="Task type" required {...text("taskType")} />}
          {type === "SCHEDULE_MISSED" && <TextInput label="Schedule" required {...text("scheduleName")} />}
          <NumberInput
            label="After, in seconds"
            required={timed}
            disabled={!timed}
            min={1}
            allowDecimal={false}
            {...value("seconds")}
          />
          {type === "RUN_LATE" && <TextInput type="time" label="Or at this time of day" {...text("at")} />}
          {byClock && <Autocomplete label="Time zone" limit={50} data={zones} {...value("zoneId")} />}
        </Group>
      )}
      <TextInput label="Send to" description="A webhook's URL, or the name of an event." required {...text("to")} />
      <NumberInput label="Group repeats for, in seconds" required min={0} allowDecimal={false} {...value("groupSeconds")} />
      <JsonField
        label="Template"
        description="Optional JSON to send in place of the alert, in the form that a chat tool wants."
        height={84}
        {...value("template")}
      />
    </FormDialog>
  );
}
