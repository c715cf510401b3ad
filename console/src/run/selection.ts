import { useUrlState } from "../ui/filters";
import type { Attempt } from "./outline";

/** The step and the attempt that the inspector shows. They live in the URL, so that a link can point at one. */
export function useSelection() {
  const url = useUrlState();
  return {
    step: url.get("step"),
    attempt: Number(url.get("attempt")) || 0,
    /** Whether the viewer has chosen anything, or closed the inspector. */
    touched: url.params.has("step") || url.params.has("closed"),
    select: (step: string | null, attempt?: Attempt) => url.set({ step, attempt: attempt?.number, closed: step ? null : "1" }),
  };
}
