import type { Schema } from "../api";
import type { FlowTask } from "../graph";
import { t } from "./text";

export type Progress = Schema["BatchCounts"];
export type Attempt = Schema["Attempt"];
export type Step = Schema["Step"];
export type Outline = Omit<Schema["Outline"], "workflowDefinition"> & {
  workflowDefinition: { tasks: FlowTask[]; allowSkills?: boolean; maxTokens?: number };
};

type Counts = Record<string, number>;

export type RunSkill = Omit<Schema["SkillState"], "tasks"> & { tasks?: FlowTask[] };

export const isOpen = ({ status }: { status: string }) => status === "RUNNING" || status === "PAUSED";
export const isRetriable = ({ status }: Outline) => ["FAILED", "TIMED_OUT", "TERMINATED"].includes(status);

export const FAILURES = ["FAILED", "FAILED_WITH_TERMINAL_ERROR", "TIMED_OUT"];
export const SUCCESSES = ["COMPLETED", "COMPLETED_WITH_ERRORS", "SKIPPED"];
export const UNDER_WAY = ["SCHEDULED", "IN_PROGRESS"];

/** The types whose input and output are gathered from other tasks, and whose time is not work of their own. */
export const gathers = ({ taskType }: Attempt) => ["FOR_EACH", "FORK", "JOIN", "DO_WHILE", "DAG"].includes(taskType);

/** Sums the counts of some statuses, or of all. */
export const countOf = (counts: Counts = {}, statuses = Object.keys(counts)) =>
  statuses.reduce((sum, status) => sum + (counts[status] ?? 0), 0);

/** How far a FOR_EACH or a dynamic fork has come. */
export function progressOf({ newest, forked }: Step): Progress | undefined {
  if (!forked) return newest.batches;
  return {
    total: Math.max(countOf(forked), newest.width ?? 0),
    succeeded: countOf(forked, SUCCESSES),
    failed: countOf(forked, FAILURES),
    running: countOf(forked, ["IN_PROGRESS"]),
  };
}

/** Whether a step is a FOR_EACH that ended well, whatever became of its batches. */
export const isTolerated = ({ newest }: Step) => newest.batches !== undefined && SUCCESSES.includes(newest.status);

/** The step that best says why a run failed: a fan-out as a whole, else a task before the operators that it brought down. */
export function culpritOf(run: Outline): Step | undefined {
  if (run.status !== "FAILED" && run.status !== "TIMED_OUT") return undefined;
  const failed = run.steps.filter(
    (step) => !step.newest.undoes && countOf(step.counts, FAILURES) + countOf(step.forked, FAILURES) > 0,
  );
  const fanOut = failed.findLast((step) => progressOf(step)?.failed && !isTolerated(step));
  const plain = failed.findLast((step) => !gathers(step.newest) && step.newest.taskType !== "SKILL");
  return fanOut ?? plain ?? failed.at(-1);
}

/** An attempt's time in the queue and at work, in milliseconds. */
export function phases({ scheduledTime, startTime, endTime }: Attempt, now: number) {
  const end = endTime || Math.max(now, startTime, scheduledTime);
  const start = startTime || end;
  return { waited: start - scheduledTime, worked: end - start };
}

/** Tells apart the attempts at one ref, as in "pass 3 · attempt 2". */
export function attemptName({ passes, inBatch, retryCount, retried }: Attempt): string {
  const number = passes.join(".");
  return [
    passes.length > 0 && (inBatch ? t("batch {{number}}", { number }) : t("pass {{number}}", { number })),
    (retryCount > 0 || retried) && t("attempt {{number}}", { number: retryCount + 1 }),
  ]
    .filter(Boolean)
    .join(" · ");
}
