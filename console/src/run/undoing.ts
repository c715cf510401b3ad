import type { FlowTask } from "../graph";
import { within } from "../graph/task";
import { countOf, FAILURES, isOpen, type Outline, type RunSkill, type Step, UNDER_WAY } from "./outline";
import { t } from "./text";

/** The reference of each task's undoing, by the task's own. */
export function undoingsOf(run: Outline, skills: RunSkill[]): Map<string, string> {
  const pairs = (tasks: FlowTask[] | undefined, prefix: string) =>
    [...within({ tasks })].flatMap(({ taskReferenceName, compensate }): [string, string][] =>
      compensate ? [[prefix + taskReferenceName, prefix + compensate.taskReferenceName]] : [],
    );
  return new Map([...pairs(run.workflowDefinition.tasks, ""), ...skills.flatMap(({ id, tasks }) => pairs(tasks, `${id}.`))]);
}

export const isUndoing = ({ newest }: Step) => newest.undoes !== undefined;

/** The undoings that have failed for good, and that the run still waits to have mended. */
export const failedUndoings = (run: Outline) =>
  run.compensation ? run.steps.filter((step) => isUndoing(step) && countOf(step.counts, FAILURES) > 0) : [];

/** How far a task's undoing has come, as a status. After a retry its records are only history. */
export function undoStatus(run: Outline, step: Step, undoing?: Step): string | undefined {
  if (!run.compensation) return undefined;
  if (countOf(undoing?.counts, UNDER_WAY)) return "UNDOING";
  if (countOf(undoing?.counts, FAILURES)) return "UNDO_FAILED";
  return step.newest.undone ? "UNDONE" : undefined;
}

/** Whether an ended run may have something left to undo. Only the server knows what its children have. */
export function mayUndo(run: Outline, skills: RunSkill[]): boolean {
  if (isOpen(run) || run.compensation) return !isOpen(run) && run.compensation === "FAILED";
  const undoings = undoingsOf(run, skills);
  return run.steps.some(({ ref, newest, forked }) => undoings.has(ref) || forked || newest.taskType === "SUB_WORKFLOW");
}

/** Why a run can be neither steered nor reopened now. */
export function undoObstacle({ compensation, endingAs }: Outline): string | false {
  if (endingAs || compensation === "RUNNING") return t("The run is winding down.");
  return compensation === "FAILED" && t("An undoing has failed. Undo again, or mark it as done by hand.");
}
