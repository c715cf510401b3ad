import { Group, Text, ThemeIcon } from "@mantine/core";
import {
  type Icon,
  IconBolt,
  IconCalendarTime,
  IconChevronRight,
  IconCircleCheck,
  IconRefreshAlert,
  IconSparkles,
  IconStack2,
  IconX,
} from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { Link } from "react-router";
import {
  api,
  type EventEntry,
  type Execution,
  listing,
  path,
  type Rollout,
  type RunSummary,
  type SearchResult,
  type Stats,
} from "../api";
import { queueStatus } from "../queues/health";
import { quote, UNSUCCESSFUL } from "../runs/filter";
import { causeIn, formatDuration, plural } from "../ui/format";
import { runPath } from "../ui/links";
import { Panel } from "../ui/Page";
import { Loaded } from "../ui/states";
import { Ago } from "../ui/Time";

interface Concern {
  icon: Icon;
  color: string;
  title: string;
  detail?: string;
  time?: number;
  to: string;
}

/** Each kind of concern takes at most this many rows. The rest are on its own screen. */
const SHOWN = 4;
const OLD_MILLIS = 5 * 60_000;

async function failedRuns({ workflows, from }: Stats): Promise<Concern[]> {
  const failing = workflows
    .map(({ name, failed, timedOut }) => ({ name, count: failed + timedOut }))
    .filter(({ count }) => count > 0);
  const worst = failing.sort((a, b) => b.count - a.count).slice(0, SHOWN);
  const concerns = worst.map(async ({ name, count }) => {
    const query = `workflowType IN (${quote(name)}) AND status IN (${UNSUCCESSFUL}) AND endTime > ${from}`;
    const { results } = await api.get<SearchResult<RunSummary>>("/workflow/search", { query, size: 1, sort: "endTime:DESC" });
    return results.map((run) => ({
      icon: IconX,
      color: "red",
      title: `${plural(count, "run")} of ${name} failed`,
      detail: causeIn(run.reasonForIncompletion),
      time: Date.parse(run.endTime ?? ""),
      to: runPath(run.workflowId),
    }));
  });
  return (await Promise.all(concerns)).flat();
}

function stuckQueues({ queues, to: now }: Stats): Concern[] {
  return queues
    .toSorted((a, b) => b.oldestMillis - a.oldestMillis)
    .flatMap((queue) => {
      const { taskType, domain, ready, oldestMillis } = queue;
      const status = queueStatus(queue, now);
      if (ready === 0 || (status === "ACTIVE" && oldestMillis < OLD_MILLIS)) return [];
      const name = domain ? `${taskType} in ${domain}` : taskType;
      const title =
        status === "NO_WORKER"
          ? `No worker polls ${name}`
          : `The queue ${name} is ${status === "PAUSED" ? "paused" : "falling behind"}`;
      const detail = `${plural(ready, "task")} waiting, the oldest for ${formatDuration(oldestMillis)}`;
      return [{ icon: IconStack2, color: "orange", title, detail, to: "/queues" }];
    });
}

async function haltedRollouts(): Promise<Concern[]> {
  return (await api.get<Rollout[]>("/rollouts"))
    .filter(({ state }) => state === "HALTED")
    .map(({ name, skill, failures }) => ({
      icon: IconSparkles,
      color: "red",
      title: `The rollout ${name} has halted`,
      detail: `${skill.id} failed ${plural(failures, "time")}`,
      to: "/rollouts",
    }));
}

async function failedEvents({ from }: Stats): Promise<Concern[]> {
  const { results } = await api.get<SearchResult<EventEntry>>("/event/log", { status: "FAILED", size: 1 });
  return results
    .filter(({ time }) => time > from)
    .map(({ handler, reason, time }) => ({
      icon: IconBolt,
      color: "red",
      title: `The handler ${handler} failed`,
      detail: reason,
      time,
      to: "/events?status=FAILED",
    }));
}

async function failedSlots({ from }: Stats): Promise<Concern[]> {
  const query = `state=FAILED AND scheduledTime>${from}`;
  const { results } = await api.get<SearchResult<Execution>>("/scheduler/search/executions", { query, size: 1 });
  return results.map(({ scheduleName, reason, executionTime }) => ({
    icon: IconCalendarTime,
    color: "red",
    title: `The schedule ${scheduleName} could not start its run`,
    detail: reason,
    time: executionTime,
    to: path`/schedules/${scheduleName}`,
  }));
}

async function parkedWork(): Promise<Concern[]> {
  const parked = await api.get<{ kind: string; workflowId?: string; attempts: number }[]>("/admin/parked");
  return parked.map(({ kind, workflowId, attempts }) => ({
    icon: IconRefreshAlert,
    color: "red",
    title: `A ${kind} keeps failing`,
    detail: `Tried ${plural(attempts, "time")}. The server's log has the error.`,
    to: workflowId ? runPath(workflowId) : "/runs",
  }));
}

function Row({ icon: Glyph, color, title, detail, time, to }: Concern) {
  return (
    <Link to={to} className="row-link mantine-focus-auto">
      <ThemeIcon variant="light" color={color} size={26}>
        <Glyph size={15} />
      </ThemeIcon>
      <Text size="sm" fw={550} className="clip" flex="0 0 auto" maw="55%">
        {title}
      </Text>
      <Text size="sm" c="dimmed" className="clip" flex={1}>
        {detail}
      </Text>
      <Text size="xs" c="dimmed">
        {time && <Ago value={time} />}
      </Text>
      <IconChevronRight size={15} className="dim" />
    </Link>
  );
}

export function Attention({ stats }: { stats: Stats }) {
  const concerns = useQuery({
    ...listing,
    queryKey: [
      "attention",
      stats.stepSeconds,
      stats.workflows.map(({ name, failed, timedOut }) => failed + timedOut > 0 && name),
    ],
    queryFn: async () => {
      const kinds = [failedRuns, stuckQueues, haltedRollouts, failedEvents, failedSlots, parkedWork];
      return (await Promise.all(kinds.map((find) => find(stats)))).flatMap((found) => found.slice(0, SHOWN));
    },
  });
  return (
    <Panel title="Needs attention">
      <Loaded query={concerns}>
        {(found) =>
          found.length ? (
            found.map((concern) => <Row key={concern.title + concern.to} {...concern} />)
          ) : (
            <Group gap="xs" px="md" py="sm" fz="sm">
              <IconCircleCheck size={20} color="var(--mantine-color-teal-6)" />
              Nothing. No run has failed in this span, and no queue is stuck.
            </Group>
          )
        }
      </Loaded>
    </Panel>
  );
}
