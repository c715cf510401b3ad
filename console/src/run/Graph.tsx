import { useMemo, useState } from "react";
import { FlowGraph } from "../graph";
import { decorate } from "./decorations";
import { countOf, culpritOf, gathers, type Outline, type RunSkill, UNDER_WAY } from "./outline";
import { useSelection } from "./selection";

/** Keeps a value's identity while its content stays the same, so that a refresh does not lay the graph out again. */
function useSteady<T>(value: T): T {
  const text = JSON.stringify(value);
  const [kept, keep] = useState({ text, value });
  if (kept.text !== text) keep({ text, value });
  return kept.value;
}

export function Graph({ run, skills, selected }: { run: Outline; skills: RunSkill[]; selected: string }) {
  const { select } = useSelection();
  const attached = skills.filter(({ state }) => state !== "REMOVED").toSorted((a, b) => a.order - b.order);
  const flow = useSteady({
    tasks: run.workflowDefinition.tasks,
    skills: attached.map(({ id, before, after, tasks }) => ({ id, before, after, tasks })),
  });
  const decorations = useMemo(() => decorate(run, skills), [run, skills]);
  // Only where the run stood when the page opened: the view must not move under its reader.
  const [reveal] = useState(
    () => (culpritOf(run) ?? run.steps.find((step) => !gathers(step.newest) && countOf(step.counts, UNDER_WAY)))?.ref,
  );
  return <FlowGraph {...flow} decorations={decorations} selected={selected} reveal={reveal} onSelect={(ref) => select(ref)} />;
}
