import { path, type Schema } from "../api";
import { formatDuration } from "../ui/format";
import { t } from "./text";

export type Rule = Schema["AlertRule"];

export const ruleRoute = (name: string) => path`/metadata/alerts/${name}`;

export const ruleTypes = [
  { value: "RUN_FAILED", label: t("A run fails") },
  { value: "COMPENSATION_FAILED", label: t("An undoing fails") },
  { value: "RUN_LATE", label: t("A run is late") },
  { value: "PARTITION_LATE", label: t("A partition is late") },
  { value: "QUEUE_OLD", label: t("A task waits too long") },
  { value: "NO_POLLER", label: t("No worker polls") },
  { value: "SCHEDULE_MISSED", label: t("A schedule does not fire") },
];

export const labelTexts = (labels: Rule["labels"] = {}) => Object.entries(labels).map(([key, value]) => `${key}=${value}`);

/** Says in a sentence when a rule fires. */
export function condition(rule: Rule): string {
  const { type, workflowName, labels, seconds = 0, at, zoneId = "UTC", taskType, scheduleName, partition } = rule;
  const span = formatDuration(seconds * 1000);
  const having = labelTexts(labels).join(", ");
  const of = workflowName ? t("A run of {{workflowName}}", { workflowName }) : t("Any run");
  const run = having ? t("{{run}} with {{labels}}", { run: of, labels: having }) : of;
  const sentences: Record<string, string> = {
    RUN_FAILED: t("{{run}} fails or times out", { run }),
    COMPENSATION_FAILED: t("{{run}} cannot be undone", { run }),
    RUN_LATE: at
      ? t("{{run}} is still open at {{at}} in {{zoneId}}", { run, at, zoneId })
      : t("{{run}} is still open after {{span}}", { run, span }),
    PARTITION_LATE: partition
      ? t("The partition {{partition}} of {{workflowName}} is not complete by {{at}} in {{zoneId}}", {
          partition,
          workflowName,
          at,
          zoneId,
        })
      : t("Yesterday's partition of {{workflowName}} is not complete by {{at}} in {{zoneId}}", { workflowName, at, zoneId }),
    QUEUE_OLD: t("A task of {{taskType}} has waited {{span}}", { taskType, span }),
    NO_POLLER: t("No worker has polled {{taskType}} for {{span}}", { taskType, span }),
    SCHEDULE_MISSED: t("{{scheduleName}} has not fired {{span}} after its time", { scheduleName, span }),
  };
  return sentences[type ?? ""] ?? "";
}
