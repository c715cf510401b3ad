import { Autocomplete, Checkbox, Group, Select, Text, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useNavigate } from "react-router";
import { api, type Execution, formatJson, path } from "../api";
import { ObjectField } from "../form/ObjectField";
import { FormDialog } from "../ui/dialog";
import { localInput, objectIn, useFields, zones } from "../ui/fields";
import { plural } from "../ui/format";
import { Time } from "../ui/Time";
import { useBlankInput, WorkflowInput } from "../ui/workflows";
import { overlaps, type Schedule, useNextTimes } from "./schedule";

const blank: Schedule = {
  name: "",
  cronExpression: "0 2 * * *",
  zoneId: Intl.DateTimeFormat().resolvedOptions().timeZone,
  startWorkflowRequest: { name: "" },
};

/** Members that the form does not show are saved as they were. */
export function ScheduleDialog({ schedule = blank }: { schedule?: Schedule }) {
  const navigate = useNavigate();
  const isNew = schedule === blank;
  const { values, value, text, flag } = useFields({
    name: schedule.name,
    cronExpression: schedule.cronExpression ?? "",
    zoneId: schedule.zoneId,
    overlapPolicy: schedule.overlapPolicy ?? "ALLOW",
    runCatchupScheduleInstances: schedule.runCatchupScheduleInstances ?? false,
    expandRequest: schedule.expandRequest ?? false,
    workflow: schedule.startWorkflowRequest.name,
    input: isNew ? undefined : formatJson(schedule.startWorkflowRequest.input ?? {}),
  });
  const blankInput = useBlankInput(values.workflow);
  const { workflow, input = blankInput, ...members } = values;
  const [typed] = useDebouncedValue(values, 400);
  const next = useNextTimes({ ...schedule, cronExpression: typed.cronExpression, zoneId: typed.zoneId });
  async function save() {
    if (isNew && (await api.get<Schedule[]>("/scheduler/schedules")).some(({ name }) => name === values.name)) {
      throw new Error(`There is already a schedule named ${values.name}.`);
    }
    const startWorkflowRequest = { ...schedule.startWorkflowRequest, name: workflow, input: objectIn("Input", input) };
    await api.post("/scheduler/schedules", { ...schedule, ...members, startWorkflowRequest });
  }
  return (
    <FormDialog
      title={isNew ? "New schedule" : `Edit ${schedule.name}`}
      verb="Save"
      size="lg"
      submit={save}
      onSuccess={() => navigate(path`/schedules/${values.name}`)}
    >
      <Group grow>
        <TextInput label="Name" required disabled={!isNew} data-autofocus {...text("name")} />
        <WorkflowInput required {...value("workflow")} />
      </Group>
      {!schedule.cronSchedules?.length && (
        <Group grow>
          <TextInput label="Cron expression" required classNames={{ input: "mono" }} {...text("cronExpression")} />
          <Autocomplete label="Time zone" required limit={50} data={zones} {...value("zoneId")} />
        </Group>
      )}
      <Text size="xs" c={next.error ? "red" : "dimmed"} mih={18} role="status">
        {next.error?.message ??
          next.data?.slice(0, 3).map((time, index) => (
            <span key={time}>
              {index ? "; " : "Next, in your zone: "}
              <Time value={time} />
            </span>
          ))}
      </Text>
      <Select label="If its last run is still open" data={overlaps} allowDeselect={false} {...value("overlapPolicy")} />
      <ObjectField label="Input" height={110} {...value("input")} value={input} />
      <Checkbox label={"Fill in ${scheduledDate} and ${scheduledTime} in the input"} {...flag("expandRequest")} />
      <Checkbox label="After downtime, run every time that was missed" {...flag("runCatchupScheduleInstances")} />
    </FormDialog>
  );
}

const WEEK = 7 * 86_400_000;

export function BackfillDialog({ name }: { name: string }) {
  const { values, text, flag } = useFields({ from: localInput(Date.now() - WEEK), to: localInput(Date.now()), force: false });
  const submit = () =>
    api.post<Execution[]>(path`/scheduler/schedules/${name}/backfill`, {
      from: Date.parse(values.from),
      to: Date.parse(values.to),
      force: values.force,
    });
  const done = ({ length }: Execution[]) =>
    length ? `Fired ${plural(length, "missed time")}.` : "No time was missed in that span.";
  return (
    <FormDialog title={`Backfill ${name}`} verb="Backfill" size="lg" submit={submit} done={done}>
      <Text size="sm">This starts a run for each of its times in the span that has not had one. The span is in your zone.</Text>
      <Group grow>
        <TextInput type="datetime-local" label="From" required {...text("from")} />
        <TextInput type="datetime-local" label="To" required {...text("to")} />
      </Group>
      <Checkbox label="Include times too old to have a record, which may have run" {...flag("force")} />
    </FormDialog>
  );
}
