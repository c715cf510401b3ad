import { asText, asTexts, type Json, type Members, setIn } from "../../form/json";
import { isWithin, namedIn, type Step } from "./steps";

/** The fields of a task that list refs. */
export const REF_LISTS = ["joinOn", "defaultExclusiveJoinTask", "dependsOn"];

/** The fields of a task in which `${}` is expanded. */
const EXPANDED = ["inputParameters", "items", "sink", "subWorkflowParam"];

/** How a script reads a member of `$`. */
export const scriptRead = (key: string) => (/^[\p{L}_][\p{L}\p{N}_]*$/u.test(key) ? `$.${key}` : `$[${JSON.stringify(key)}]`);

/** Gives a task a new ref, and makes the expressions, joins, dependencies and loop conditions follow. */
export function rename(doc: Members, step: Step, to: string): Members {
  const from = step.ref;
  let renamed = setIn(doc, [...step.path, "taskReferenceName"], to);
  // While two tasks share a ref, what names it goes on meaning the other one.
  if (!from || from === "workflow" || namedIn(renamed).some((other) => other.ref === from)) return renamed;

  const literal = from.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const inExpression = new RegExp(`(?<=(?<!\\$)\\$\\{\\s*(?:\\$\\.)?)${literal}(?=[.[}])`, "g");
  const inScript = new RegExp(`\\$(?:\\.${literal}(?![\\p{L}\\p{N}_$])|\\[(['"])${literal}\\1\\])`, "gu");

  function follow(value: Json): Json {
    if (typeof value === "string") return value.replace(inExpression, () => to);
    if (Array.isArray(value)) return value.map(follow);
    if (!(value instanceof Map)) return value;
    // An inline definition has refs of its own.
    return new Map(
      [...value].map(([key, inner]) => [key, key === "workflowDefinition" && inner instanceof Map ? inner : follow(inner)]),
    );
  }

  for (const { task, path } of namedIn(renamed)) {
    for (const [key, value] of task) {
      const put = (changed: Json) => {
        renamed = setIn(renamed, [...path, key], changed);
      };
      if (EXPANDED.includes(key)) put(follow(value));
      else if (REF_LISTS.includes(key) && asTexts(value).includes(from))
        put(asTexts(value).map((ref) => (ref === from ? to : ref)));
      // A condition reads only its own loop and the tasks in it by ref. Any other name is that of an input.
      else if (key === "loopCondition" && value && isWithin(step.path, path))
        put(asText(value).replace(inScript, () => scriptRead(to)));
    }
  }
  const output = renamed.get("outputParameters");
  return output ? setIn(renamed, ["outputParameters"], follow(output)) : renamed;
}
