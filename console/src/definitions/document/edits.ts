// The changes to a definition's structure. Each returns a new document, and touches nothing that it need not.

import { asList, asMembers, asTexts, freeName, getIn, type Json, type Members, setIn } from "../../form/json";
import type { Slot } from "../../graph/drawing";
import { isFork, type Path, pointer } from "../../graph/task";
import { keepJoins } from "./joins";
import { REF_LISTS, rename } from "./rename";
import { allNeedsOf, isMember, isWithin, namedIn, needsOf, refsOf, type Step, stepAt, stepsOf, typeOf } from "./steps";

export type Place = Pick<Slot, "role" | "path" | "index">;

/** A document, and the id of the task to select in it. */
export interface Edited {
  doc: Members;
  selected?: string;
}

/** A fork and its JOIN are moved, copied and deleted as one. */
function unitOf(doc: Members, step: Step): { index: number; tasks: Json[] } {
  const list = asList(getIn(doc, step.list));
  const pairAt = (i: number) => i >= 0 && isFork(typeOf(list[i])) && typeOf(list[i + 1]) === "JOIN";
  const index = pairAt(step.index - 1) ? step.index - 1 : step.index;
  return { index, tasks: list.slice(index, index + (pairAt(index) ? 2 : 1)) };
}

export function placeAfter(doc: Members, step: Step): Place {
  const { index, tasks } = unitOf(doc, step);
  return { role: "step", path: step.list, index: index + tasks.length };
}

const isInDag = ({ role, path }: Place) =>
  role === "member" || (path.length > 1 && path.at(-1) === "tasks" && path.at(-2) !== "decisionCases");

/** A DAG forks and joins by its dependencies alone. */
export const accepts = (place: Place, type: string) =>
  !isInDag(place) || !(isFork(type) || type === "JOIN" || type === "EXCLUSIVE_JOIN");

export function canMove(doc: Members, step: Step, place: Place): boolean {
  const { index, tasks } = unitOf(doc, step);
  const stays = isMember(step)
    ? pointer(place.path) === step.parent?.id
    : pointer(place.path) === pointer(step.list) && place.index >= index && place.index <= index + tasks.length;
  return !stays && accepts(place, step.type) && !isWithin(place.path, [...step.list, index]);
}

function put(doc: Members, { role, path, index }: Place, tasks: Json[]): { doc: Members; path: Path } {
  const size = (key: string) => asList(getIn(doc, [...path, key])).length;
  let [list, at] = [path, index];
  if (role === "member") [list, at] = [[...path, "tasks"], size("tasks")];
  if (role === "branch") list = [...path, "forkTasks", size("forkTasks")];
  if (role === "case") list = [...path, "decisionCases", freeName("case", asMembers(getIn(doc, [...path, "decisionCases"])))];
  return { doc: setIn(doc, list, asList(getIn(doc, list)).toSpliced(at, 0, ...tasks)), path: [...list, at] };
}

/** Adds tasks, under refs that the document does not use yet. */
export function insert(doc: Members, place: Place, tasks: Json[]): Edited {
  const used = refsOf(doc).add("workflow");
  let scrap: Members = new Map([["tasks", tasks]]);
  for (const { id, ref } of namedIn(scrap)) {
    if (!used.has(ref)) continue;
    const free = freeName(ref.replace(/_\d+$/, ""), new Set([...used, ...refsOf(scrap)]));
    scrap = rename(scrap, namedIn(scrap).find((step) => step.id === id) as Step, free);
  }
  const added = put(doc, place, asList(scrap.get("tasks")));
  return { doc: keepJoins(doc, added.doc), selected: pointer(added.path) };
}

export const duplicate = (doc: Members, step: Step) => insert(doc, placeAfter(doc, step), unitOf(doc, step).tasks);

function forget(doc: Members, fields: string[], isGone: (ref: string) => boolean): Members {
  let result = doc;
  for (const { task, path } of stepsOf(doc)) {
    for (const field of fields) {
      const refs = asTexts(task.get(field));
      if (refs.some(isGone))
        result = setIn(
          result,
          [...path, field],
          refs.filter((ref) => !isGone(ref)),
        );
    }
  }
  return result;
}

/** Replaces a value that holds tasks, and takes those that are gone out of joins and dependencies. */
export function replaceTasks(doc: Members, path: Path, value: Json | undefined): Members {
  const changed = setIn(doc, path, value);
  const [before, after] = [refsOf(doc), refsOf(changed)];
  return keepJoins(
    doc,
    forget(changed, REF_LISTS, (ref) => before.has(ref) && !after.has(ref)),
  );
}

export function remove(doc: Members, step: Step): Edited {
  const { index, tasks } = unitOf(doc, step);
  const rest = asList(getIn(doc, step.list)).toSpliced(index, tasks.length);
  const selected = rest.length ? pointer([...step.list, Math.min(index, rest.length - 1)]) : step.parent?.id;
  return { doc: replaceTasks(doc, step.list, rest), selected };
}

export function move(doc: Members, step: Step, place: Place): Edited {
  const { index, tasks } = unitOf(doc, step);
  // Markers hold the old and the new position, so that neither shifts the path of the other.
  const [leaving, arriving] = [new Map(), new Map()];
  const listOf = (at: Members, marker: Members) => stepsOf(at).find((other) => other.task === marker) as Step;
  const splice = (at: Members, { list, index }: Step, count: number, items: Json[]) =>
    setIn(at, list, asList(getIn(at, list)).toSpliced(index, count, ...items));

  let moved = put(setIn(doc, [...step.list, index], leaving), place, [arriving]).doc;
  moved = splice(moved, listOf(moved, leaving), tasks.length, []);
  const target = listOf(moved, arriving);
  moved = splice(moved, target, 1, tasks);
  if (isMember(step)) {
    moved = forget(setIn(moved, [...target.path, "dependsOn"], undefined), ["dependsOn"], (ref) => ref === step.ref);
  }
  return { doc: keepJoins(doc, moved), selected: target.id };
}

/** Swaps a task with the one before or after it. */
export function shift(doc: Members, step: Step, by: -1 | 1): Edited | undefined {
  const { index, tasks } = unitOf(doc, step);
  const other = stepAt(doc, pointer([...step.list, by < 0 ? index - 1 : index + tasks.length]));
  if (!other || isMember(step)) return undefined;
  return move(doc, step, by < 0 ? { role: "step", path: step.list, index: unitOf(doc, other).index } : placeAfter(doc, other));
}

/** Whether `member` can be made to wait for `need`: they are in one DAG, and no cycle would come of it. */
export const canDepend = (doc: Members, member: Step, need: Step) =>
  isMember(member) && member !== need && member.list === need.list && !allNeedsOf(doc, need).has(member.ref);

export function setDependency(doc: Members, member: Step, ref: string, wanted: boolean): Members {
  const needs = [...needsOf(member).filter((need) => need !== ref), ...(wanted ? [ref] : [])];
  return setIn(doc, [...member.path, "dependsOn"], needs.length ? needs : undefined);
}
