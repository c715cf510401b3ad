import { asList, asTexts, getIn, type Members, setIn } from "../../form/json";
import { refOf, type Step, stepsOf, typeOf } from "./steps";

/** The refs of each branch of a fork that has any tasks. */
const branchesOf = (fork: Step) =>
  asList(fork.task.get("forkTasks"))
    .map((branch) => asList(branch).map(refOf))
    .filter((refs) => refs.length > 0);

const lastOf = (refs: string[]) => refs.at(-1) ?? "";

/** Keeps each JOIN waiting for the ends of its fork's branches as they change. A branch that it left out stays out. */
export function keepJoins(before: Members, after: Members): Members {
  let doc = after;
  for (const fork of stepsOf(after)) {
    const join = [...fork.list, fork.index + 1];
    if (fork.type !== "FORK_JOIN" || typeOf(getIn(after, join)) !== "JOIN") continue;
    const old = stepsOf(before).find((step) => step.ref === fork.ref);
    if (!old) continue;
    const [oldBranches, branches] = [branchesOf(old), branchesOf(fork)];
    const oldEnds = oldBranches.map(lastOf);
    if (JSON.stringify(oldEnds) === JSON.stringify(branches.map(lastOf))) continue;

    const joined = asTexts(getIn(before, [...old.list, old.index + 1, "joinOn"]));
    const leftOut = new Set(oldBranches.filter((refs) => !joined.includes(lastOf(refs))).flat());
    const ends = branches
      .filter(
        (refs) => refs.some((ref) => joined.includes(ref) && oldEnds.includes(ref)) || !refs.some((ref) => leftOut.has(ref)),
      )
      .map(lastOf);
    const others = asTexts(getIn(after, [...join, "joinOn"])).filter((ref) => !oldEnds.includes(ref));
    doc = setIn(doc, [...join, "joinOn"], [...new Set([...ends, ...others])]);
  }
  return doc;
}
