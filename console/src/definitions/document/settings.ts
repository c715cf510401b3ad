import { asMembers, asText, type Json, type Members, setIn } from "../../form/json";
import type { Path } from "../../graph/task";
import { scriptRead } from "./rename";
import type { Step } from "./steps";

/** The condition of a loop fresh from the palette. */
export const firstCondition = (ref: string) => `${scriptRead(ref)}.iteration < 3`;

/** A switch's expression is an input's name or a script, and one is nonsense as the other. */
function expressionFor(byValue: boolean, task: Members): string {
  const expression = asText(task.get("expression"));
  if (!byValue) return expression && scriptRead(expression);
  const inputs = [...asMembers(task.get("inputParameters")).keys()];
  return inputs.find((key) => scriptRead(key) === expression.trim()) ?? inputs[0] ?? "value";
}

/** Sets a field of a task, and those that would otherwise contradict it. `shelved` keeps what is put aside, for the way back. */
export function setField({ task, type, ref }: Step, at: Path, value: Json | undefined, shelved: Map<string, string>): Members {
  // An empty list would fail the task, where none lets anyone answer.
  const unassigns = type === "HUMAN" && at.join() === "inputParameters,assignees" && Array.isArray(value) && value.length === 0;
  const changed = setIn(task, at, unassigns ? undefined : value);
  const [wasByValue, byValue] = [task, changed].map((one) => one.get("evaluatorType") === "value-param");
  if (type === "SWITCH" && wasByValue !== byValue) {
    shelved.set(`${ref} ${wasByValue}`, asText(task.get("expression")));
    return setIn(changed, ["expression"], shelved.get(`${ref} ${byValue}`) || expressionFor(Boolean(byValue), task));
  }
  const gainsItems = type === "DO_WHILE" && !task.has("items") && changed.has("items");
  return gainsItems && task.get("loopCondition") === firstCondition(ref) ? setIn(changed, ["loopCondition"], undefined) : changed;
}
