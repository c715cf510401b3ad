import { useMemo } from "react";
import type { Json } from "../../form/json";
import { layOut } from "../../graph/layout";
import { flowOf } from "../document/steps";

/** Lays tasks out again only when what is drawn of them changes, which typing in most fields does not do. */
export function useDrawing(tasks: Json | undefined) {
  const [flow, drawn] = useMemo(() => {
    const flow = flowOf(tasks);
    return [flow, JSON.stringify(flow, (_key, value) => (value instanceof Map ? [...value] : value))] as const;
  }, [tasks]);
  // The text stands for the flow, which is a new object after every edit.
  return useMemo(() => layOut(flow, { editing: true }), [drawn]);
}
