import { asList, asMembers, asText, asTexts, getIn, type Json, type Members } from "../../form/json";
import { type FlowTask, isLoop, isSwitch, type Path, pointer } from "../../graph/task";

/** A task, and where it stands in its definition. */
export interface Step {
  /** The same as the id of its card. */
  id: string;
  task: Members;
  ref: string;
  type: string;
  path: Path;
  /** The list that holds it, and its index there. */
  list: Path;
  index: number;
  parent?: Step;
}

export const refOf = (task?: Json) => asText(getIn(task, ["taskReferenceName"]));
export const typeOf = (task?: Json) => asText(getIn(task, ["type"])) || "SIMPLE";

export const isWithin = (path: Path, outer: Path) => outer.every((key, i) => path[i] === key);

/** The paths, from a task, of the lists to which its type gives a meaning. */
export function listsOf(task: Members): Path[] {
  const type = typeOf(task);
  if (isSwitch(type))
    return [...[...asMembers(task.get("decisionCases")).keys()].map((key) => ["decisionCases", key]), ["defaultCase"]];
  if (type === "FORK_JOIN") return asList(task.get("forkTasks")).map((_, i) => ["forkTasks", i]);
  if (isLoop(type)) return [["loopOver"]];
  return type === "DAG" ? [["tasks"]] : [];
}

const walked = new WeakMap<Members, Step[]>();

/** The tasks at every depth, each before those it contains. An inline sub-workflow is not entered. */
export function stepsOf(doc: Members): Step[] {
  const known = walked.get(doc);
  if (known) return known;
  const steps: Step[] = [];
  function walk(list: Path, parent?: Step) {
    for (const [index, item] of asList(getIn(doc, list)).entries()) {
      const path = [...list, index];
      const step = { id: pointer(path), task: asMembers(item), ref: refOf(item), type: typeOf(item), path, list, index, parent };
      steps.push(step);
      for (const inner of listsOf(step.task)) walk([...path, ...inner], step);
    }
  }
  walk(["tasks"]);
  walked.set(doc, steps);
  return steps;
}

export const stepAt = (doc: Members, id?: string) => stepsOf(doc).find((step) => step.id === id);

/** A step's compensate, as a step that stands in no list. */
export function undoingOf({ task, path: outer }: Step): Step | undefined {
  const undoing = task.get("compensate");
  if (!(undoing instanceof Map)) return undefined;
  const path = [...outer, "compensate"];
  return { id: pointer(path), task: undoing, ref: refOf(undoing), type: typeOf(undoing), path, list: path, index: 0 };
}

/** All that have a ref: the steps, and their undoings. */
export const namedIn = (doc: Members) => stepsOf(doc).flatMap((step) => [step, undoingOf(step) ?? []].flat());

export const refsOf = (doc: Members) => new Set(namedIn(doc).map((step) => step.ref));
export const isMember = (step: Step) => step.parent?.type === "DAG";
export const needsOf = (step: Step) => asTexts(step.task.get("dependsOn"));
export const siblingsOf = (doc: Members, step: Step) =>
  stepsOf(doc).filter((other) => other.list === step.list && other !== step);

/** The refs of the members of its DAG that must end before this one starts, however indirectly. */
export function allNeedsOf(doc: Members, member: Step): Set<string> {
  const siblings = new Map(siblingsOf(doc, member).map((step) => [step.ref, step]));
  const needs = new Set(needsOf(member));
  for (const ref of needs) {
    const sibling = siblings.get(ref);
    for (const need of sibling ? needsOf(sibling) : []) needs.add(need);
  }
  return needs;
}

/** What the graph needs of a list of tasks, whatever shape the user has given them. */
export function flowOf(tasks: Json | undefined): FlowTask[] {
  return asList(tasks).map((item) => {
    const task = asMembers(item);
    return {
      name: asText(task.get("name")),
      taskReferenceName: refOf(task),
      type: typeOf(task),
      description: asText(task.get("description")),
      optional: task.get("optional") === true,
      compensate: task.get("compensate") ? { taskReferenceName: refOf(task.get("compensate")) } : undefined,
      decisionCases: new Map([...asMembers(task.get("decisionCases"))].map(([key, inner]) => [key, flowOf(inner)])),
      defaultCase: flowOf(task.get("defaultCase")),
      forkTasks: asList(task.get("forkTasks")).map(flowOf),
      loopOver: flowOf(task.get("loopOver")),
      tasks: flowOf(task.get("tasks")),
      dependsOn: asTexts(task.get("dependsOn")),
      subWorkflowParam: {
        name: asText(getIn(task, ["subWorkflowParam", "name"])),
        version: Number(asText(getIn(task, ["subWorkflowParam", "version"]))),
        namespace: asText(getIn(task, ["subWorkflowParam", "namespace"])),
      },
    };
  });
}
