import type { ComponentProps } from "react";
import { Status } from "./Status";

const statuses = new Map([
  ["RUNNING", "UNDOING"],
  ["COMPLETED", "UNDONE"],
  ["FAILED", "UNDO_FAILED"],
]);

/** A run's `compensation` and the status that shows it, in words that cannot be taken for the run's own. */
export const compensations = [...statuses];

export function Compensation({ value = "", size }: Partial<ComponentProps<typeof Status>>) {
  const status = statuses.get(value);
  return status && <Status value={status} size={size} />;
}
