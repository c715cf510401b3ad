import { asMembers, asText, asTexts, type Members } from "../../form/json";
import { member, type Reference } from "../../form/reference";
import { isLoop } from "../../graph/task";
import { formOf, type TaskType } from "../fields/taskTypes";
import { allNeedsOf, isMember, isWithin, type Step, stepsOf } from "./steps";

const outputs = new Map([
  ["INLINE", ["result"]],
  ["LAMBDA", ["result"]],
  ["JSON_JQ_TRANSFORM", ["result", "resultList"]],
  ["SWITCH", ["selectedCase"]],
  ["DO_WHILE", ["iteration"]],
  ["FOR_EACH", ["results", "failures", "total", "succeeded", "failed"]],
  ["SUB_WORKFLOW", ["subWorkflowId"]],
  ["START_WORKFLOW", ["workflowId"]],
  ["AWAIT_WORKFLOW", ["output", "workflowId", "partition"]],
  ["PULL_WORKFLOW_MESSAGES", ["messages", "count"]],
]);

const lineOf = (step?: Step): Step[] => (step ? [...lineOf(step.parent), step] : []);

/** Whether `source` has ended by the time that `reader` starts, or without a reader by the end of the run. */
function precedes(doc: Members, source: Step, reader?: Step): boolean {
  const readers = lineOf(reader);
  const apart = lineOf(source).filter((step) => !readers.includes(step));
  // The tasks of a FOR_EACH's body cannot be read from outside it.
  if (!apart[0] || apart.slice(0, -1).some((step) => step.type === "FOR_EACH")) return false;
  if (!reader) return true;
  const top = apart[0];
  const peer = readers.find((step) => step.list === top.list);
  return peer !== undefined && (isMember(peer) ? allNeedsOf(doc, peer).has(top.ref) : top.index < peer.index);
}

/** What a task can read, nearest first. `outputKeys` gives those of a registered task. */
export function referencesFor(
  doc: Members,
  reader: Step | undefined,
  outputKeys: (name: string) => string[],
  types: TaskType[],
  /** It is the reader's compensate that reads, and so sees the reader too. */
  undoing = false,
): Reference[] {
  const steps = stepsOf(doc);
  const found: Reference[] = [];
  const add = (about: string, root: string, members: string[]) =>
    found.push(...members.map((rest) => ({ path: root + rest, about })));

  for (const loop of steps
    .filter((step) => reader && step !== reader && isLoop(step.type) && isWithin(reader.path, step.path))
    .reverse()) {
    if (loop.type === "FOR_EACH" || loop.task.has("items")) add("this pass", `${loop.ref}.output`, [".loopItem", ".loopIndex"]);
    if (loop.type === "DO_WHILE") add("this pass", `${loop.ref}.output`, [".iteration"]);
  }
  if (undoing && reader) add("output", reader.ref, [".output", ".input", ".idempotencyKey"]);
  const inputs = [...asTexts(doc.get("inputParameters")), ...asMembers(doc.get("inputTemplate")).keys()];
  add("input", "workflow.input", [...inputs.map(member), ""]);
  for (const { ref, type, task } of steps.filter((step) => precedes(doc, step, reader)).reverse()) {
    const paths = formOf(types, type)?.outputs ?? outputs.get(type);
    const keys = paths?.map((key) => `.${key}`) ?? outputKeys(asText(task.get("name"))).map(member);
    add("output", `${ref}.output`, [...keys, ""]);
  }
  const setters = steps.filter((step) => step.type === "SET_VARIABLE").map((step) => step.task.get("inputParameters"));
  const variables = [doc.get("variables"), ...setters].flatMap((values) => [...asMembers(values).keys()]);
  add("variable", "workflow.variables", variables.map(member));
  add("run", "workflow", [".workflowId", ".correlationId", ".partition", ".workflowType", ".version"]);
  return [...new Map(found.map((reference) => [reference.path, reference])).values()];
}
