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
  IconGridDots,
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
  IconWebhook,
  IconWorld,
} from "@tabler/icons-react";
import { t } from "./text";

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
  ["SIMPLE", work(t("Worker task"), IconSettings)],
  ["HTTP", work(t("HTTP call"), IconWorld)],
  ["DYNAMIC", work(t("Dynamic task"), IconWand)],
  ["SUB_WORKFLOW", work(t("Sub-workflow"), IconSubtask)],
  ["START_WORKFLOW", work(t("Start workflow"), IconPlayerPlay)],
  ["EVENT", work(t("Publish event"), IconBolt)],
  ["KAFKA_PUBLISH", work(t("Kafka publish"), IconBroadcast)],
  ["SWITCH", control(t("Switch"), IconArrowsSplit2)],
  ["DECISION", control(t("Decision"), IconArrowsSplit2)],
  ["FORK_JOIN", control(t("Fork"), IconArrowsSplit)],
  ["FORK_JOIN_DYNAMIC", control(t("Dynamic fork"), IconArrowsSplit)],
  ["JOIN", control(t("Join"), IconArrowMerge)],
  ["EXCLUSIVE_JOIN", control(t("Exclusive join"), IconArrowMerge)],
  ["DO_WHILE", control(t("Loop"), IconRepeat)],
  ["FOR_EACH", control(t("For each"), IconStack2)],
  ["DAG", control("DAG", IconSitemap)],
  ["TERMINATE", control(t("Terminate"), IconPlayerStop)],
  ["NOOP", control(t("No-op"), IconCircleDashed)],
  ["INLINE", data(t("Script"), IconCode)],
  ["LAMBDA", data(t("Lambda"), IconCode)],
  ["JSON_JQ_TRANSFORM", data(t("jq transform"), IconBraces)],
  ["SET_VARIABLE", data(t("Set variables"), IconVariable)],
  ["WAIT", waiting(t("Wait"), IconClockPause)],
  ["HUMAN", waiting(t("Human task"), IconUserCheck)],
  ["PULL_WORKFLOW_MESSAGES", waiting(t("Pull messages"), IconInbox)],
  ["WAIT_FOR_WEBHOOK", waiting(t("Wait for webhook"), IconWebhook)],
  ["AWAIT_WORKFLOW", waiting(t("Await workflow"), IconGridDots)],
  ["SKILL", { label: t("Skill"), icon: IconSparkles, color: "grape" }],
]);

/** A type that the server does not know is served by a worker. */
export const kindOf = (type = "SIMPLE"): Kind => kinds.get(type) ?? work(type, IconSettings);
