import {
  type Icon,
  IconArrowMerge,
  IconArrowsSplit,
  IconArrowsSplit2,
  IconBolt,
  IconBraces,
  IconBroadcast,
  IconCircleDashed,
  IconClockPause,
  IconCode,
  IconInbox,
  IconPlayerPlay,
  IconPlayerStop,
  IconRepeat,
  IconSettings,
  IconSitemap,
  IconSparkles,
  IconStack2,
  IconSubtask,
  IconUserCheck,
  IconVariable,
  IconWand,
  IconWorld,
} from "@tabler/icons-react";

/** How a type of task looks. `color` is one of the theme's, and is never that of a status. */
export interface Kind {
  label: string;
  icon: Icon;
  color: string;
}

const work = (label: string, icon: Icon) => ({ label, icon, color: "cyan" });
const control = (label: string, icon: Icon) => ({ label, icon, color: "indigo" });
const data = (label: string, icon: Icon) => ({ label, icon, color: "pink" });
const waiting = (label: string, icon: Icon) => ({ label, icon, color: "orange" });

const kinds = new Map<string, Kind>([
  ["SIMPLE", work("Worker task", IconSettings)],
  ["HTTP", work("HTTP call", IconWorld)],
  ["DYNAMIC", work("Dynamic task", IconWand)],
  ["SUB_WORKFLOW", work("Sub-workflow", IconSubtask)],
  ["START_WORKFLOW", work("Start workflow", IconPlayerPlay)],
  ["EVENT", work("Publish event", IconBolt)],
  ["KAFKA_PUBLISH", work("Kafka publish", IconBroadcast)],
  ["SWITCH", control("Switch", IconArrowsSplit2)],
  ["DECISION", control("Decision", IconArrowsSplit2)],
  ["FORK_JOIN", control("Fork", IconArrowsSplit)],
  ["FORK_JOIN_DYNAMIC", control("Dynamic fork", IconArrowsSplit)],
  ["JOIN", control("Join", IconArrowMerge)],
  ["EXCLUSIVE_JOIN", control("Exclusive join", IconArrowMerge)],
  ["DO_WHILE", control("Loop", IconRepeat)],
  ["FOR_EACH", control("For each", IconStack2)],
  ["DAG", control("DAG", IconSitemap)],
  ["TERMINATE", control("Terminate", IconPlayerStop)],
  ["NOOP", control("No-op", IconCircleDashed)],
  ["INLINE", data("Script", IconCode)],
  ["LAMBDA", data("Lambda", IconCode)],
  ["JSON_JQ_TRANSFORM", data("jq transform", IconBraces)],
  ["SET_VARIABLE", data("Set variables", IconVariable)],
  ["WAIT", waiting("Wait", IconClockPause)],
  ["HUMAN", waiting("Human task", IconUserCheck)],
  ["PULL_WORKFLOW_MESSAGES", waiting("Pull messages", IconInbox)],
  ["SKILL", { label: "Skill", icon: IconSparkles, color: "grape" }],
]);

/** A type that the server does not know is served by a worker. */
export const kindOf = (type = "SIMPLE"): Kind => kinds.get(type) ?? work(type, IconSettings);
