import "./attention.css";
import { Group, Text, ThemeIcon } from "@mantine/core";
import {
  type Icon,
  IconArrowBackUp,
  IconBolt,
  IconCalendarTime,
  IconCircleCheck,
  IconClockExclamation,
  IconRefreshAlert,
  IconSparkles,
  IconStack2,
  IconX,
} from "@tabler/icons-react";
import { Link } from "react-router";
import { api, listing, path, queryString, type Schema, useAction, useApi } from "../api";
import { queuePath } from "../queues/links";
import { UNSUCCESSFUL } from "../runs/filter";
import { causeIn, formatCount } from "../ui/format";
import { runPath, runsPath, shortId, To } from "../ui/links";
import { Panel } from "../ui/Page";
import { Act } from "../ui/role";
import { Loaded } from "../ui/states";
import { Ago } from "../ui/Time";
import { t, tn } from "./text";

type Concern = Schema["Concern"];

interface Look {
  icon: Icon;
  color: string;
  title: string;
  detail?: string;
  to: string;
  /** Where all that it counts is listed, if `to` shows only the latest. */
  all?: string;
}

function failedRuns({ name, count, more, reason, workflowId, dismissedThrough }: Concern): Look {
  const all = runsPath({ workflow: name, status: UNSUCCESSFUL, query: dismissedThrough && `endTime > ${dismissedThrough}` });
  return {
    icon: IconX,
    color: "red",
    title: more
      ? t("At least {{count}} runs of {{name}} failed", { count: formatCount(count), name })
      : tn(count, "{{count}} run of {{name}} failed", "{{count}} runs of {{name}} failed", { name }),
    detail: causeIn(reason),
    to: workflowId ? runPath(workflowId) : all,
    all: count > 1 ? all : undefined,
  };
}

function lookOf(concern: Concern): Look {
  const { kind, name, domain, count, reason, workflowId, ref } = concern;
  const failure = { color: "red", detail: reason };
  const queueName = { name: domain ? t("{{name}} in {{domain}}", { name, domain }) : name };
  const queue = {
    icon: IconStack2,
    color: "orange",
    detail: count ? tn(count, "{{count}} task is waiting", "{{count}} tasks are waiting") : t("No task is waiting yet"),
    to: queuePath(name),
  };
  switch (kind) {
    case "RUNS_FAILED":
      return failedRuns(concern);
    case "COMPENSATION_FAILED": {
      const all = runsPath({ workflow: name, compensation: "FAILED" });
      return {
        ...failure,
        icon: IconArrowBackUp,
        title: tn(count, "{{count}} run of {{name}} could not be undone", "{{count}} runs of {{name}} could not be undone", {
          name,
        }),
        to: workflowId ? runPath(workflowId) : all,
        all: count > 1 ? all : undefined,
      };
    }
    case "PARKED":
      return {
        ...failure,
        icon: IconRefreshAlert,
        title: name ? t("Work on the run {{id}} keeps failing", { id: shortId(name) }) : t("Background work keeps failing"),
        detail: t("The server's log has the error."),
        to: workflowId ? runPath(workflowId) : "/runs",
      };
    case "ROLLOUT_HALTED":
      return {
        ...failure,
        icon: IconSparkles,
        title: t("The rollout {{name}} has halted", { name }),
        detail: tn(count, "Its skill failed {{count}} time", "Its skill failed {{count}} times"),
        to: "/rollouts",
      };
    case "HANDLER_FAILED":
      return {
        ...failure,
        icon: IconBolt,
        title: tn(count, "The handler {{name}} failed {{count}} time", "The handler {{name}} failed {{count}} times", { name }),
        to: `/events${queryString({ handler: name, status: "FAILED" })}`,
      };
    case "SCHEDULE_FAILED":
      return {
        ...failure,
        icon: IconCalendarTime,
        title: tn(
          count,
          "The schedule {{name}} could not start {{count}} run",
          "The schedule {{name}} could not start {{count}} runs",
          { name },
        ),
        to: path`/schedules/${name}`,
      };
    case "OVERDUE":
      return {
        icon: IconClockExclamation,
        color: "orange",
        title: tn(count, "{{count}} run of {{name}} is overdue", "{{count}} runs of {{name}} are overdue", { name }),
        detail: ref
          ? t("The task {{ref}} has passed a timeout, and goes on.", { ref })
          : t("It has passed its timeout, and goes on."),
        to: workflowId ? runPath(workflowId, { step: ref }) : runsPath({ workflow: name }),
      };
    case "NO_WORKER":
      return { ...queue, title: t("No worker polls {{name}}", queueName) };
    case "QUEUE_BEHIND":
      return { ...queue, title: t("The queue {{name}} is falling behind", queueName) };
    case "QUEUE_PAUSED":
      return { ...queue, title: t("The queue {{name}} is paused", queueName) };
    case "SCHEDULER_PAUSED":
      return {
        icon: IconCalendarTime,
        color: "orange",
        title: t("The scheduler is paused"),
        detail: t("No schedule fires."),
        to: "/schedules",
      };
  }
}

function Row({ concern, through }: { concern: Concern; through: number }) {
  const { kind, name, domain, time } = concern;
  const { icon: Glyph, color, title, detail, to, all } = lookOf(concern);
  const dismiss = useAction(() => api.post("/attention/dismiss", { kind, name, domain, through }), {
    done: t("Dismissed for everyone. New trouble brings it back."),
  });
  return (
    <li className="concern">
      <Link to={to} className="mantine-focus-auto">
        <ThemeIcon variant="light" color={color} size={26}>
          <Glyph size={15} />
        </ThemeIcon>
        <span className="wrap">
          <b>{title}</b>{" "}
          <span className="dim" title={detail}>
            {detail}
          </span>
        </span>
      </Link>
      <Group gap="sm" wrap="nowrap" fz="xs" ml="auto">
        {all && <To to={all}>{t("See all")}</To>}
        <span className="dim">{time && <Ago value={time} />}</span>
        <Act size="compact-xs" aria-label={t("Dismiss: {{title}}", { title })} onClick={dismiss.mutate}>
          {t("Dismiss")}
        </Act>
      </Group>
    </li>
  );
}

/** With `quiet` it shows only when there is something to list. */
export function Attention({ quiet }: { quiet: boolean }) {
  const query = useApi<Schema["Attention"]>("/attention", undefined, listing);
  if (quiet && !query.data?.concerns.length) return null;
  const unknown = (
    <Text size="sm" px="md" py="sm" c="dimmed">
      {t("This could not be checked just now.")}
    </Text>
  );
  const nothing = (
    <Group gap="xs" px="md" py="sm" fz="sm" wrap="nowrap">
      <IconCircleCheck size={20} color="var(--mantine-color-teal-6)" />
      {t("Nothing, apart from what was mended or dismissed.")}
    </Group>
  );
  return (
    <Panel title={t("Needs attention")}>
      <Loaded query={query}>
        {({ concerns, time }) => (
          <>
            <ul className="concerns">
              {concerns.map((concern) => (
                <Row key={JSON.stringify([concern.kind, concern.name, concern.domain])} concern={concern} through={time} />
              ))}
            </ul>
            {query.error ? unknown : concerns.length === 0 && nothing}
          </>
        )}
      </Loaded>
    </Panel>
  );
}
