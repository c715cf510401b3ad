import { type Members, membersOf, print, setIn } from "../../form/json";
import { type Path, pointer } from "../../graph/task";
import { listsOf, type Step, stepsOf } from "./steps";

const workflowDefaults = membersOf({
  inputParameters: [],
  outputParameters: {},
  inputTemplate: {},
  variables: {},
  schemaVersion: 2,
  restartable: true,
  timeoutPolicy: "ALERT_ONLY",
  timeoutSeconds: 0,
  workflowStatusListenerEnabled: false,
  metadata: {},
  maskedFields: [],
  enforceSchema: true,
});

const taskDefaults = membersOf({
  inputParameters: {},
  optional: false,
  permissive: false,
  asyncComplete: false,
  startDelay: 0,
  decisionCases: {},
  defaultCase: [],
  forkTasks: [],
  joinOn: [],
  defaultExclusiveJoinTask: [],
  loopOver: [],
  onStateChange: {},
  metadata: {},
});

function without(members: Members, defaults: Members): Members {
  return new Map([...members].filter(([key, value]) => !defaults.has(key) || print(defaults.get(key) ?? null) !== print(value)));
}

/** A definition for reading: without its times, and without the fields that only repeat a default. */
export function concise(doc: Members): Members {
  let result = without(doc, workflowDefaults);
  result.delete("createTime");
  result.delete("updateTime");
  for (const { task, path } of stepsOf(doc)) result = setIn(result, path, without(task, taskDefaults));
  return result;
}

export interface Change {
  ref: string;
  how: "added" | "removed" | "changed" | "moved";
}

/** A task's own fields, whatever their order, with the lists inside it emptied. */
function ownText({ task }: Step): string {
  const own = listsOf(task).reduce((rest, list) => setIn(rest, list, []), task);
  return print(new Map([...without(own, taskDefaults)].sort(([a], [b]) => (a < b ? -1 : 1))));
}

const homeOf = ({ parent, list }: Step) => `${parent?.ref}${pointer(list.slice(parent?.path.length))}`;

/** How the tasks of one version differ from those of another. */
export function changesBetween(before: Members, after: Members): Change[] {
  if (before === after) return [];
  const byRef = (doc: Members) => new Map(stepsOf(doc).map((step) => [step.ref, step]));
  const [old, current] = [byRef(before), byRef(after)];
  const stayed = (ref: string) => {
    const [was, is] = [old.get(ref), current.get(ref)];
    return was && is && homeOf(was) === homeOf(is);
  };
  // A task's rank in its list counts only the tasks that are there in both, so an insertion moves nothing.
  const [ranks, counts] = [new Map<Step, number>(), new Map<Path, number>()];
  for (const step of [...old.values(), ...current.values()].filter(({ ref }) => stayed(ref))) {
    const rank = counts.get(step.list) ?? 0;
    ranks.set(step, rank);
    counts.set(step.list, rank + 1);
  }

  const changes: Change[] = [];
  for (const [ref, step] of current) {
    const was = old.get(ref);
    if (!was) changes.push({ ref, how: "added" });
    else if (ownText(was) !== ownText(step)) changes.push({ ref, how: "changed" });
    else if (!stayed(ref) || ranks.get(was) !== ranks.get(step)) changes.push({ ref, how: "moved" });
  }
  for (const ref of old.keys()) if (!current.has(ref)) changes.push({ ref, how: "removed" });
  return changes;
}
