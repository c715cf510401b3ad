import type { JsonObject } from "../api";
import { formatDuration } from "../ui/format";

export interface Rule {
  name: string;
  type: string;
  url?: string;
  sink?: string;
  template?: JsonObject;
  groupSeconds?: number;
  workflowName?: string;
  labels?: Record<string, string>;
  seconds?: number;
  at?: string;
  zoneId?: string;
  taskType?: string;
  scheduleName?: string;
}

export const ruleTypes = [
  { value: "RUN_FAILED", label: "A run fails" },
  { value: "RUN_LATE", label: "A run is late" },
  { value: "QUEUE_OLD", label: "A task waits too long" },
  { value: "NO_POLLER", label: "No worker polls" },
  { value: "SCHEDULE_MISSED", label: "A schedule does not fire" },
];

export const labelTexts = (labels: Rule["labels"] = {}) => Object.entries(labels).map(([key, value]) => `${key}=${value}`);

/** Says in a sentence when a rule fires. */
export function condition({ type, workflowName, labels, seconds = 0, at, zoneId = "UTC", taskType, scheduleName }: Rule): string {
  const span = formatDuration(seconds * 1000);
  const having = labelTexts(labels).join(", ");
  const run = `${workflowName ? `A run of ${workflowName}` : "Any run"}${having && ` with ${having}`}`;
  const sentences: Record<string, string> = {
    RUN_FAILED: `${run} fails or times out`,
    RUN_LATE: `${run} is still open ${at ? `at ${at} in ${zoneId}` : `after ${span}`}`,
    QUEUE_OLD: `A task of ${taskType} has waited ${span}`,
    NO_POLLER: `No worker has polled ${taskType} for ${span}`,
    SCHEDULE_MISSED: `${scheduleName} has not fired ${span} after its time`,
  };
  return sentences[type] ?? type;
}
