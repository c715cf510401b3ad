import { Progress as Bar, Group, NumberInput, Stack, Text, Title } from "@mantine/core";
import { useState } from "react";
import { api, path, useAction, useLive } from "../api";
import { FormDialog, useDialog } from "../ui/dialog";
import { formatCount, plural } from "../ui/format";
import { Act } from "../ui/role";
import { StatusIcon } from "../ui/Status";
import { Failure } from "../ui/states";
import { AttemptList } from "./AttemptList";
import { attemptsRoute } from "./attempts";
import { RetryButton } from "./Controls";
import { type Attempt, isOpen, isRetriable, isTolerated, type Outline, type Progress, type Step } from "./outline";

interface Props {
  run: Outline;
  step: Step;
  progress: Progress;
  chosen?: Attempt;
  choose: (attempt: Attempt) => void;
}

const parts = [
  ["succeeded", "teal"],
  ["failed", "red"],
  ["running", "blue"],
] as const;

function Summary({ progress }: { progress: Progress }) {
  const left = progress.total - progress.succeeded - progress.failed - progress.running;
  const counted = parts.filter(([part]) => progress[part] > 0);
  const words = [
    ...counted.map(([part]) => `${formatCount(progress[part])} ${part}`),
    ...(left > 0 ? [`${formatCount(left)} not done`] : []),
  ];
  return (
    <>
      <Group justify="space-between" fz="sm" wrap="nowrap">
        <span>{words.join(" · ")}</span>
        <span className="dim figure">of {formatCount(progress.total)}</span>
      </Group>
      <Bar.Root size={8} aria-hidden>
        {counted.map(([part, color]) => (
          <Bar.Section key={part} color={color} miw={4} value={(100 * progress[part]) / progress.total} />
        ))}
      </Bar.Root>
    </>
  );
}

const REASONS_SHOWN = 8;

function Errors({
  run,
  step,
  errors,
  note,
}: {
  run: Outline;
  step: Step;
  errors: { reason: string; count: number }[];
  note?: string | false;
}) {
  if (errors.length === 0) return null;
  const tolerated = isTolerated(step);
  const barred = tolerated
    ? "These failures were tolerated, so a retry leaves them alone."
    : !isRetriable(run) && "Failed tasks can be retried once the run has failed.";
  return (
    <Stack gap={6} component="section" aria-label="Errors">
      <Group justify="space-between">
        <Title order={3}>Errors by reason</Title>
        <RetryButton run={run} size="xs" barred={barred}>
          Retry failed
        </RetryButton>
      </Group>
      {errors.slice(0, REASONS_SHOWN).map(({ reason, count }) => (
        <Group key={reason} className="reason" wrap="nowrap" align="baseline" gap="sm">
          <b className="figure">{formatCount(count)} ×</b>
          {reason || "No reason was given."}
        </Group>
      ))}
      {(errors.length > REASONS_SHOWN || note) && (
        <Text size="xs" c="dimmed">
          {errors.length > REASONS_SHOWN && `And ${plural(errors.length - REASONS_SHOWN, "rarer reason")}. `}
          {note}
        </Text>
      )}
    </Stack>
  );
}

function ConcurrencyDialog({ route, initial }: { route: string; initial: number }) {
  const [limit, setLimit] = useState<string | number>(initial);
  return (
    <FormDialog
      title="Batches at once"
      verb="Change"
      submit={() => api.put(route, { maxConcurrency: limit })}
      done="Changed the limit."
    >
      <NumberInput
        label="At most"
        description="Lowering it cancels nothing."
        min={1}
        allowDecimal={false}
        required
        data-autofocus
        value={limit}
        onChange={setLimit}
      />
    </FormDialog>
  );
}

interface ForEachReply {
  maxConcurrency: number;
  errors: { reason: string; count: number }[];
  batches: { index: number; item: unknown }[];
}

const BATCHES_SHOWN = 100;

export function ForEach({ run, step, progress, chosen, choose }: Props) {
  const { open } = useDialog();
  const { ref, passes, number, status } = step.newest;
  const route = path`/workflow/${run.workflowId}/foreach/${[ref, ...passes].join("__")}`;
  const live = status === "IN_PROGRESS";
  const { data, error } = useLive<ForEachReply>(route, { status: "FAILED", size: BATCHES_SHOWN }, live);
  const showBatch = useAction(async (index: number) => {
    const query = { passes: [...passes, index + 1].join(), failed: true, after: number };
    const cause = (await api.get<Attempt[]>(attemptsRoute(run), query)).find((attempt) => !attempt.retried);
    if (cause) choose(cause);
  });
  return (
    <>
      <Stack gap={8}>
        <Summary progress={progress} />
        {live && data && (
          <Group justify="space-between" fz="sm" c="dimmed">
            {`At most ${formatCount(data.maxConcurrency)} at once`}
            <Act size="compact-xs" onClick={() => open(<ConcurrencyDialog route={route} initial={data.maxConcurrency} />)}>
              Change
            </Act>
          </Group>
        )}
      </Stack>
      {error && !data && <Failure error={error} />}
      <Errors run={run} step={step} errors={data?.errors ?? []} />
      {data && data.batches.length > 0 && (
        <Stack gap={6} component="section" aria-label="Failed batches">
          <Title order={3}>
            {progress.failed > BATCHES_SHOWN ? `The first ${BATCHES_SHOWN} failed batches` : "Failed batches"}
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
                <span className="figure">batch {index + 1}</span>
                <span className="mono clip dim">{JSON.stringify(item).slice(0, 200)}</span>
              </button>
            ))}
          </Stack>
        </Stack>
      )}
    </>
  );
}

const SAMPLE = 2000;

export function DynamicFork({ run, step, progress, chosen, choose }: Props) {
  const fork = step.newest.number;
  const { data = [] } = useLive<Attempt[]>(attemptsRoute(run), { fork, failed: true, size: SAMPLE }, isOpen(run));
  const final = data.filter((attempt) => !attempt.retried);
  const errors = [...Map.groupBy(final, (attempt) => attempt.reasonForIncompletion ?? "")]
    .map(([reason, alike]) => ({ reason, count: alike.length }))
    .sort((a, b) => b.count - a.count);
  return (
    <>
      <Stack gap={8}>
        <Summary progress={progress} />
      </Stack>
      <Errors
        run={run}
        step={step}
        errors={errors}
        note={data.length === SAMPLE && `These count the first ${formatCount(final.length)} failures.`}
      />
      <AttemptList
        run={run}
        title="Branches"
        filter={{ fork }}
        failedFirst={progress.failed > 0}
        chosen={chosen?.number ?? 0}
        choose={choose}
      />
    </>
  );
}
