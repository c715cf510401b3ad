/** What the graph reads of a workflow task. The API's WorkflowTask fits it. */
export interface FlowTask {
  name?: string;
  taskReferenceName?: string;
  type?: string;
  description?: string;
  optional?: boolean;
  compensate?: { taskReferenceName?: string };
  /** A Map keeps the order of cases named by numbers, which an object does not. */
  decisionCases?: Record<string, FlowTask[]> | Map<string, FlowTask[]>;
  defaultCase?: FlowTask[];
  forkTasks?: FlowTask[][];
  loopOver?: FlowTask[];
  tasks?: FlowTask[];
  dependsOn?: string[];
  subWorkflowParam?: { name?: string; version?: number; namespace?: string };
}

/** A skill, drawn before or after a ref, or else beside the flow. Its tasks get the refs `<id>.<ref>`. */
export interface FlowSkill {
  id: string;
  before?: string;
  after?: string;
  tasks?: FlowTask[];
}

/** A place in a definition, such as `["tasks", 1, "loopOver", 0]`. */
export type Path = readonly (string | number)[];

/** The JSON Pointer of a path, which is also the id of the card there. */
export function pointer(path: Path): string {
  return path.map((step) => `/${String(step).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
}

export function casesOf({ decisionCases }: FlowTask): [string, FlowTask[]][] {
  return decisionCases instanceof Map ? [...decisionCases] : Object.entries(decisionCases ?? {});
}

/** Yields a task and all inside it. */
export function* within(task: FlowTask): Generator<FlowTask> {
  yield task;
  const cases = casesOf(task).map(([, tasks]) => tasks);
  for (const list of [...cases, ...(task.forkTasks ?? []), task.defaultCase, task.loopOver, task.tasks]) {
    for (const inner of list ?? []) yield* within(inner);
  }
}

export const refsOf = (definition: { tasks: FlowTask[] }) =>
  [...within({ tasks: definition.tasks })].flatMap((task) => task.taskReferenceName ?? []);

export const isSwitch = (type?: string) => type === "SWITCH" || type === "DECISION";
export const isFork = (type?: string) => type === "FORK_JOIN" || type === "FORK_JOIN_DYNAMIC";
export const isLoop = (type?: string) => type === "DO_WHILE" || type === "FOR_EACH";
