import { Group, Stack, Title } from "@mantine/core";
import { api, path, type Schema, useAction } from "../api";
import { NumberField } from "../form/AmountFields";
import { FormDialog, useDialog } from "../ui/dialog";
import { useFields } from "../ui/fields";
import { formatCount } from "../ui/format";
import { Act } from "../ui/role";
import { StatusIcon } from "../ui/Status";
import { Failure } from "../ui/states";
import { AttemptList } from "./AttemptList";
import { attemptsRoute } from "./attempts";
import { useRunPart } from "./live";
import { type Attempt, countOf, type Outline, type Progress, type Step } from "./outline";
import { Errors, Reasons } from "./Reasons";
import { Summary } from "./Summary";
import { t } from "./text";
import { plainRef, useWaits } from "./waits";

interface Props {
  run: Outline;
  step: Step;
  progress: Progress;
  chosen?: Attempt;
  choose: (attempt: Attempt) => void;
}

function ConcurrencyDialog({ route, initial }: { route: string; initial: number }) {
  const form = useFields({ maxConcurrency: initial as number | undefined });
  return (
    <FormDialog
      title={t("Batches at once")}
      verb={t("Change")}
      form={form}
      submit={() => api.put(route, form.values)}
      done={t("The limit is {{limit}} now.", { limit: form.values.maxConcurrency })}
    >
      <NumberField
        label={t("At most")}
        description={t("Lowering it cancels nothing.")}
        min={1}
        required
        data-autofocus
        {...form.value("maxConcurrency")}
      />
    </FormDialog>
  );
}

const BATCHES_SHOWN = 100;

export function ForEach({ run, step, progress, chosen, choose }: Props) {
  const { open } = useDialog();
  const { ref, passes, number, status } = step.newest;
  const route = path`/workflow/${run.workflowId}/foreach/${[ref, ...passes].join("__")}`;
  const live = status === "IN_PROGRESS";
  const { data, error } = useRunPart<Schema["ForEachProgress"]>(route, { status: "FAILED", size: BATCHES_SHOWN });
  const showBatch = useAction(async (index: number) => {
    const query = { passes: [...passes, index + 1].join(), failed: true, after: number };
    const cause = (await api.get<Attempt[]>(attemptsRoute(run), query)).find((attempt) => !attempt.retried);
    if (cause) choose(cause);
  });
  return (
    <>
      <Stack gap={8}>
        <Summary progress={(live && data) || progress} activity={live ? data?.activity : undefined} />
        {live && data && (
          <Group justify="space-between" fz="sm" c="dimmed">
            {t("At most {{count}} at once", { count: formatCount(data.maxConcurrency) })}
            <Act size="compact-xs" onClick={() => open(<ConcurrencyDialog route={route} initial={data.maxConcurrency} />)}>
              {t("Change")}
            </Act>
          </Group>
        )}
      </Stack>
      {error && !data && <Failure error={error} />}
      <Errors run={run} step={step} reasons={progress.failed ? (data?.errors ?? []) : []} />
      {live && <Reasons label={t("Waiting to retry")} title={t("Waiting to retry")} reasons={data?.retrying ?? []} />}
      {data && progress.failed > 0 && (
        <Stack gap={6} component="section" aria-label={t("Failed batches")}>
          <Title order={3}>
            {progress.failed > BATCHES_SHOWN
              ? t("The first {{count}} failed batches", { count: BATCHES_SHOWN })
              : t("Failed batches")}
          </Title>
          <Stack gap={0} mah={154} mx={-8} className="virtual">
            {data.batches.map(({ index, item }) => (
              <button
                key={index}
                type="button"
                className="pick"
                aria-pressed={chosen?.passes[passes.length] === index + 1}
                onClick={() => showBatch.mutate(index)}
              >
                <StatusIcon value="FAILED" />
                <span className="figure">{t("batch {{number}}", { number: index + 1 })}</span>
                <span className="clip dim">
                  <code className="mono">{JSON.stringify(item).slice(0, 200)}</code>
                </span>
              </button>
            ))}
          </Stack>
        </Stack>
      )}
    </>
  );
}

const SAMPLE = 2000;

const byReason = (attempts: Attempt[]) =>
  [...Map.groupBy(attempts, (attempt) => attempt.commonReason ?? attempt.reasonForIncompletion ?? "")]
    .map(([reason, alike]) => ({ reason, count: alike.length }))
    .sort((a, b) => b.count - a.count);

export function DynamicFork({ run, step, progress, chosen, choose }: Props) {
  const fork = step.newest.number;
  const { data = [] } = useRunPart<Attempt[]>(attemptsRoute(run), { fork, failed: true, size: SAMPLE });
  const final = data.filter((attempt) => !attempt.retried);
  const errors = byReason(final);
  // Only the explanation tells a retry that waits out its delay from one that is queued.
  const { data: waits = [] } = useWaits(run);
  const delayed = new Set(
    waits
      .filter(({ cause, workflowId }) => cause === "BACKOFF" && workflowId === run.workflowId)
      .map(({ ref = "" }) => plainRef(ref)),
  );
  const latestFailures = new Map(data.map((attempt) => [attempt.ref, attempt]));
  const scheduled = countOf(step.forked, ["SCHEDULED"]);
  const retrying = [...latestFailures.values()].filter(({ ref, retried }) => retried && delayed.has(ref)).slice(0, scheduled);
  return (
    <>
      <Summary
        progress={progress}
        activity={{ held: progress.running, backoff: retrying.length, waiting: scheduled - retrying.length }}
      />
      <Reasons label={t("Waiting to retry")} title={t("Waiting to retry")} reasons={byReason(retrying)} />
      <Errors
        run={run}
        step={step}
        reasons={progress.failed ? errors : []}
        note={data.length === SAMPLE && t("These count the first {{count}} failures.", { count: formatCount(final.length) })}
      />
      <AttemptList
        run={run}
        title={t("Branches")}
        filter={{ fork }}
        failedFirst={progress.failed > 0}
        chosen={chosen?.number ?? 0}
        choose={choose}
      />
    </>
  );
}
