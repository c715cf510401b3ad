import { useMemo } from "react";
import { referencesFor } from "../document/references";
import type { Step } from "../document/steps";
import { useTaskDefs, useTaskTypes } from "../server";
import type { Session } from "./history";

/** What `${` offers in a task, or without one in the workflow's output. */
export function useReferences({ doc }: Session, step?: Step, undoing = false) {
  const taskDefs = useTaskDefs().data;
  const types = useTaskTypes();
  return useMemo(
    () => referencesFor(doc, step, (name) => taskDefs?.find((def) => def.name === name)?.outputKeys ?? [], types, undoing),
    [doc, step, taskDefs, types, undoing],
  );
}
