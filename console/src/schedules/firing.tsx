import { Checkbox, Text, TextInput } from "@mantine/core";
import { api, type Execution, failed, neutral, type Outcome, partly, plainly, refusalAt } from "../api";
import { FormDialog } from "../ui/dialog";
import { FieldRow, localInput, useFields } from "../ui/fields";
import type { Submission } from "../ui/submission";
import { type Schedule, scheduleRoute, workflowOf } from "./schedule";
import { t, tn } from "./text";

/** Says what became of some slots. */
function outcomeOf(executions: Execution[]): Outcome {
  const { EXECUTED = [], QUEUED = [], SKIPPED = [], FAILED = [] } = Object.groupBy(executions, ({ state }) => state);
  const why = ([first]: Execution[]) => ({ reason: plainly(first?.reason ?? "") });
  const message = [
    EXECUTED.length && tn(EXECUTED.length, "Started {{count}} run.", "Started {{count}} runs."),
    QUEUED.length &&
      tn(QUEUED.length, "{{count}} run waits for the open one to end.", "{{count}} runs wait for the open one to end."),
    SKIPPED.length && tn(SKIPPED.length, "Skipped {{count}} run: {{reason}}", "Skipped {{count}} runs: {{reason}}", why(SKIPPED)),
    FAILED.length &&
      tn(FAILED.length, "{{count}} run could not start: {{reason}}", "{{count}} runs could not start: {{reason}}", why(FAILED)),
  ]
    .filter(Boolean)
    .join(" ");
  if (executions.length === 0) return neutral(t("No time was missed in that span."));
  if (FAILED.length === executions.length) return failed(message);
  if (FAILED.length + SKIPPED.length > 0) return partly(message);
  return QUEUED.length > 0 ? neutral(message) : message;
}

const overlapEffects: Record<string, string> = {
  SKIP: t("If a run of this schedule is still open, nothing starts."),
  QUEUE: t("If a run of this schedule is still open, the new one waits for it."),
  REPLACE: t("If a run of this schedule is still open, it is terminated first."),
};

export function TriggerDialog({ schedule }: { schedule: Schedule }) {
  const { name, overlapPolicy = "ALLOW" } = schedule;
  const replaces = overlapPolicy === "REPLACE";
  const submit = async ({ key }: Submission) => [
    await api.post<Execution>(`${scheduleRoute(name)}/trigger`, undefined, { idempotencyKey: key }),
  ];
  return (
    <FormDialog title={t("Run {{name}} now?", { name })} verb={t("Run now")} danger={replaces} submit={submit} done={outcomeOf}>
      <Text size="sm">
        {t("This starts {{workflow}} once more. The usual times stay as they are.", { workflow: workflowOf(schedule) })}
      </Text>
      <Text size="sm" fw={replaces ? 600 : undefined}>
        {overlapEffects[overlapPolicy]}
      </Text>
    </FormDialog>
  );
}

const WEEK = 7 * 86_400_000;

export function BackfillDialog({ name }: { name: string }) {
  const form = useFields({ from: localInput(Date.now() - WEEK), to: localInput(Date.now()), force: false });
  const { values, text, flag } = form;
  async function submit() {
    const [from, to] = [Date.parse(values.from), Date.parse(values.to)];
    if (from > to) throw refusalAt("to", t("The span must end after it begins."));
    if (to > Date.now()) throw refusalAt("to", t("The span must be in the past."));
    return api.post<Execution[]>(`${scheduleRoute(name)}/backfill`, { from, to, force: values.force });
  }
  return (
    <FormDialog
      title={t("Backfill {{name}}", { name })}
      verb={t("Backfill")}
      size="lg"
      form={form}
      submit={submit}
      done={outcomeOf}
    >
      <Text size="sm">
        {t("This starts a run for each of its times in the span that has not had one. The span is in your zone.")}
      </Text>
      <FieldRow>
        <TextInput type="datetime-local" label={t("From")} required {...text("from")} />
        <TextInput type="datetime-local" label={t("To")} required {...text("to")} />
      </FieldRow>
      <Checkbox label={t("Include times too old to have a record, which may have run")} {...flag("force")} />
    </FormDialog>
  );
}
