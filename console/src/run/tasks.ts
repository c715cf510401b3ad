import type { FlowTask } from "../graph";

/** Yields a task and all inside it. */
export function* within(task: FlowTask): Generator<FlowTask> {
  yield task;
  const cases = task.decisionCases instanceof Map ? [...task.decisionCases.values()] : Object.values(task.decisionCases ?? {});
  for (const list of [...cases, ...(task.forkTasks ?? []), task.defaultCase, task.loopOver, task.tasks]) {
    for (const inner of list ?? []) yield* within(inner);
  }
}

export const refsOf = (definition: { tasks: FlowTask[] }) =>
  [...within({ tasks: definition.tasks })].flatMap((task) => task.taskReferenceName ?? []);
