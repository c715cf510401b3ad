import { Autocomplete, Checkbox, Select, Text, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useNavigate } from "react-router";
import { formatJson, path, plainly, type Stored } from "../api";
import { NumberField } from "../form/AmountFields";
import { ObjectField } from "../form/ObjectField";
import { FormDialog } from "../ui/dialog";
import { FieldRow, objectIn, useFields, zones } from "../ui/fields";
import type { Submission } from "../ui/submission";
import { useBlankInput, WorkflowInput } from "../ui/workflows";
import { formatSlot } from "./SlotTime";
import { definitionRoute, overlaps, type Schedule, useNextTimes } from "./schedule";
import { t } from "./text";

/** Members that the form does not show are saved as they are. Without `stored` it makes a new schedule. */
export function ScheduleDialog({ stored }: { stored?: Stored<Schedule> }) {
  const navigate = useNavigate();
  const schedule = stored?.value;
  const start = schedule?.startWorkflowRequest;
  const form = useFields(
    {
      name: schedule?.name ?? "",
      cronExpression: schedule ? (schedule.cronExpression ?? "") : "0 2 * * *",
      zoneId: schedule?.zoneId ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
      overlapPolicy: schedule?.overlapPolicy ?? "ALLOW",
      runCatchupScheduleInstances: schedule?.runCatchupScheduleInstances ?? false,
      expandRequest: schedule?.expandRequest ?? false,
      workflow: start?.name ?? "",
      version: start?.version || undefined,
      input: schedule && formatJson(start?.input ?? {}),
      partition: start?.partition ?? "",
    },
    {
      partition: ["startWorkflowRequest.partition"],
      workflow: ["startWorkflowRequest.name"],
      version: ["startWorkflowRequest.version"],
      input: ["startWorkflowRequest.input"],
    },
  );
  const { values, value, text, flag } = form;
  const blankInput = useBlankInput(values.workflow);
  const { workflow, version, input = blankInput, partition, ...members } = values;
  const name = schedule?.name ?? values.name;
  const [cronExpression] = useDebouncedValue(values.cronExpression, 400);
  const [zoneId] = useDebouncedValue(values.zoneId, 400);
  const next = useNextTimes({ ...schedule, cronExpression, zoneId });

  /** A version belongs to its workflow. */
  function chooseWorkflow(chosen: string) {
    form.set("workflow", chosen);
    if (chosen.trim() !== workflow) form.set("version", chosen === start?.name ? start.version || undefined : undefined);
  }

  async function submit({ base, review, save }: Submission<Schedule>) {
    const old = base?.startWorkflowRequest;
    const same = form.typed.workflow === old?.name;
    const startWorkflowRequest = {
      ...old,
      name: same ? old.name : workflow,
      version,
      workflowDef: same ? old.workflowDef : undefined,
      input: objectIn(t("Input"), input),
      partition: partition || undefined,
    };
    const body = { ...base, ...members, name, startWorkflowRequest };
    await review("/scheduler/review", body);
    await save("POST", "/scheduler/schedules?whole=true", body, definitionRoute(name));
  }

  const times = next.data?.slice(0, 3).map(({ time, zone }) => formatSlot(time, zone));
  const preview = times?.length ? t("Next: {{times}}", { times: times.join("; ") }) : times && t("It would never fire.");
  return (
    <FormDialog
      title={stored ? t("Edit {{name}}", { name }) : t("New schedule")}
      verb={t("Save")}
      size="lg"
      form={form}
      stored={stored}
      submit={submit}
      onSuccess={() => navigate(path`/schedules/${name}`)}
    >
      <TextInput label={t("Name")} required disabled={Boolean(stored)} data-autofocus {...text("name")} />
      <FieldRow>
        <WorkflowInput required {...value("workflow")} onChange={chooseWorkflow} />
        <NumberField key={workflow} label={t("Version")} placeholder={t("The latest")} min={1} {...value("version")} />
      </FieldRow>
      {!schedule?.cronSchedules?.length && (
        <FieldRow>
          <TextInput label={t("Cron expression")} required classNames={{ input: "mono" }} {...text("cronExpression")} />
          <Autocomplete label={t("Time zone")} required limit={50} data={zones} {...value("zoneId")} />
        </FieldRow>
      )}
      <Text size="xs" c={next.error || times?.length === 0 ? "red" : "dimmed"} mih={18} role="status">
        {next.error ? plainly(next.error.message) : preview}
      </Text>
      <Select label={t("If its last run is still open")} data={overlaps} allowDeselect={false} {...value("overlapPolicy")} />
      <ObjectField label={t("Input")} height={110} {...value("input")} value={form.typed.input ?? blankInput} />
      <TextInput
        label={t("Partition")}
        description={t("For the day before each slot, write ${scheduledDate-1d}.")}
        {...text("partition")}
      />
      <Checkbox
        label={t("Fill in ${scheduledDate} and ${scheduledTime} in the input and the partition")}
        {...flag("expandRequest")}
      />
      <Checkbox label={t("After downtime, run every time that was missed")} {...flag("runCatchupScheduleInstances")} />
    </FormDialog>
  );
}
