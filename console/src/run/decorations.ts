import type { Decoration, Decorations, FlowTask } from "../graph";
import { refsOf, within } from "../graph/task";
import { formatCount, formatDuration, humanize } from "../ui/format";
import { statusLook } from "../ui/Status";
import { countOf, FAILURES, gathers, type Outline, progressOf, type RunSkill, type Step, SUCCESSES, UNDER_WAY } from "./outline";
import { t, tn } from "./text";
import { undoingsOf, undoStatus } from "./undoing";

/** One status for all passes: what is under way, else what went wrong, else the newest. */
function statusOf(step: Step): string {
  if (step.forked && countOf(step.forked, UNDER_WAY)) return "IN_PROGRESS";
  if (step.forked && countOf(step.forked, FAILURES)) return "FAILED";
  if (step.forked?.CANCELED) return "CANCELED";
  return ["IN_PROGRESS", "SCHEDULED", ...FAILURES].find((status) => step.counts[status]) ?? step.newest.status;
}

function noteOf({ counts, newest }: Step): string | undefined {
  const [passes, failed] = [countOf(counts), countOf(counts, FAILURES)];
  if (passes > 1) {
    const done = t("{{count}} done", { count: formatCount(countOf(counts, SUCCESSES)) });
    return failed ? `${done} · ${t("{{count}} failed", { count: formatCount(failed) })}` : done;
  }
  if (newest.delayedUntil && newest.retryCount > 0 && !newest.startTime) return t("waiting to retry");
  if (newest.reasonForIncompletion && !UNDER_WAY.includes(newest.status)) return newest.reasonForIncompletion;
  if (newest.selectedCase !== undefined) return t("chose {{value}}", { value: newest.selectedCase });
  if (gathers(newest) || newest.subWorkflowId) return undefined;
  if (newest.status === "SCHEDULED") return t("in the queue");
  if (newest.status === "IN_PROGRESS") return newest.workerId && t("on {{worker}}", { worker: newest.workerId });
  return newest.startTime && newest.endTime > newest.startTime ? formatDuration(newest.endTime - newest.startTime) : undefined;
}

function decorationOf(step: Step): Decoration {
  const { newest, retries } = step;
  const progress = progressOf(step);
  const badges = [
    ...(newest.iteration ? [{ label: t("pass {{number}}", { number: formatCount(newest.iteration) }), color: "indigo" }] : []),
    ...(retries ? [{ label: tn(retries, "{{count}} retry", "{{count}} retries"), color: "orange" }] : []),
    ...(newest.subWorkflowId ? [{ label: t("child run"), color: "cyan" }] : []),
  ];
  // In a loop several cases may have been taken, and the graph lights each that has a task with a status.
  const chosen = countOf(step.counts) === 1 ? newest.selectedCase : undefined;
  return { status: statusOf(step), progress, badges, chosen, note: progress ? undefined : noteOf(step) };
}

/** A fork of many written branches is drawn folded, so its card must speak for them. */
const WIDE = 8;

function branchProgress(branches: FlowTask[][], decorations: Decorations) {
  const progress = { total: branches.length, succeeded: 0, failed: 0, running: 0 };
  for (const branch of branches) {
    const statusAt = (task?: FlowTask) => decorations.get(task?.taskReferenceName ?? "")?.status ?? "";
    const statuses = [...within({ tasks: branch })].map(statusAt);
    if (statuses.some((status) => UNDER_WAY.includes(status))) progress.running++;
    else if (statuses.some((status) => FAILURES.includes(status))) progress.failed++;
    else if (SUCCESSES.includes(statusAt(branch.at(-1)))) progress.succeeded++;
  }
  return progress;
}

/** How many tasks of a FOR_EACH's body are in progress. Its other open batches only wait, so its bar leaves them out. */
function atWork(run: Outline, body: FlowTask[]): number {
  const refs = new Set(refsOf({ tasks: body }));
  const steps = run.steps.filter(({ ref, newest }) => refs.has(ref) && !gathers(newest));
  return steps.reduce((sum, { counts }) => sum + countOf(counts, ["IN_PROGRESS"]), 0);
}

/** An undoing has no card, so its task's speaks for it. */
function markUndone(run: Outline, skills: RunSkill[], decorations: Decorations) {
  const undoings = undoingsOf(run, skills);
  const steps = new Map(run.steps.map((step) => [step.ref, step]));
  for (const step of run.steps) {
    const status = undoStatus(run, step, steps.get(undoings.get(step.ref) ?? ""));
    const decoration = decorations.get(step.ref);
    if (!status || !decoration) continue;
    decoration.undone = status === "UNDONE";
    decoration.badges = [
      { label: humanize(status).toLowerCase(), color: statusLook(status).color },
      ...(decoration.badges ?? []),
    ];
  }
}

export function decorate(run: Outline, skills: RunSkill[]): Decorations {
  const decorations = new Map(run.steps.map((step) => [step.ref, decorationOf(step)]));
  for (const { taskReferenceName = "", forkTasks = [], loopOver } of within(run.workflowDefinition)) {
    const fork = decorations.get(taskReferenceName);
    if (fork?.progress && loopOver)
      fork.progress = { ...fork.progress, running: Math.min(fork.progress.running, atWork(run, loopOver)) };
    if (fork && forkTasks.length > WIDE)
      Object.assign(fork, { progress: branchProgress(forkTasks, decorations), note: undefined });
  }
  markUndone(run, skills, decorations);
  for (const { id, version } of skills) {
    const skill = decorations.get(id) ?? {};
    decorations.set(id, {
      ...skill,
      badges: [{ label: t("skill v{{version}}", { version }), color: "grape" }, ...(skill.badges ?? [])],
    });
  }
  return decorations;
}
