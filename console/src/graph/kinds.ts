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
  IconLibraryPlus,
  IconListDetails,
  IconListSearch,
  IconMessage,
  IconMessageChatbot,
  IconPhoto,
  IconPlayerPlay,
  IconPlayerStop,
  IconRepeat,
  IconRobot,
  IconRobotOff,
  IconRoute,
  IconSettings,
  IconSitemap,
  IconSparkles,
  IconSql,
  IconStack2,
  IconSubtask,
  IconTool,
  IconUserCheck,
  IconVariable,
  IconVector,
  IconVolume,
  IconWand,
  IconWebhook,
  IconWorld,
  IconWorldSearch,
} from "@tabler/icons-react";
import { t } from "./text";

/** How a type of task looks. `color` is one of the theme's, and is never that of a status. */
export interface Kind {
  label: string;
  icon: Icon;
  color: string;
  /** Whether it is about models, their tools or agents. */
  ai?: boolean;
}

const work = (label: string, icon: Icon) => ({ label, icon, color: "cyan" });
const control = (label: string, icon: Icon) => ({ label, icon, color: "indigo" });
const data = (label: string, icon: Icon) => ({ label, icon, color: "pink" });
const ai = (label: string, icon: Icon) => ({ label, icon, color: "lime", ai: true });
const waiting = (label: string, icon: Icon) => ({ label, icon, color: "orange" });

const kinds = new Map<string, Kind>([
  ["SIMPLE", work(t("Worker task"), IconSettings)],
  ["HTTP", work(t("HTTP call"), IconWorld)],
  ["HTTP_POLL", waiting(t("HTTP poll"), IconWorldSearch)],
  ["JDBC", work(t("SQL statement"), IconSql)],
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
  ["LLM_CHAT_COMPLETE", ai(t("Chat with a model"), IconMessageChatbot)],
  ["LLM_TEXT_COMPLETE", ai(t("Prompt a model"), IconMessage)],
  ["AGENT", ai(t("Agent"), IconRobot)],
  ["AGENT_STEP", ai(t("Agent's step"), IconRoute)],
  ["CANCEL_AGENT", ai(t("Cancel an agent"), IconRobotOff)],
  ["CALL_MCP_TOOL", ai(t("Call an MCP tool"), IconTool)],
  ["LIST_MCP_TOOLS", ai(t("List MCP tools"), IconListDetails)],
  ["LLM_GENERATE_EMBEDDINGS", ai(t("Embed a text"), IconVector)],
  ["LLM_INDEX_TEXT", ai(t("Index a text"), IconLibraryPlus)],
  ["LLM_STORE_EMBEDDINGS", ai(t("Store an embedding"), IconLibraryPlus)],
  ["LLM_SEARCH_INDEX", ai(t("Search an index"), IconListSearch)],
  ["LLM_SEARCH_EMBEDDINGS", ai(t("Search by embedding"), IconListSearch)],
  ["LLM_GET_EMBEDDINGS", ai(t("Get embeddings"), IconListSearch)],
  ["GENERATE_IMAGE", ai(t("Generate an image"), IconPhoto)],
  ["GENERATE_AUDIO", ai(t("Generate speech"), IconVolume)],
  ["SKILL", { label: t("Skill"), icon: IconSparkles, color: "grape" }],
]);

/** A type that the server does not know is served by a worker. */
export const kindOf = (type = "SIMPLE"): Kind => kinds.get(type) ?? work(type, IconSettings);
