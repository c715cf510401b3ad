import { useUnsaved } from "../../ui/unsaved";

export function LeaveGuard({ unsaved, visit }: { unsaved: boolean; visit: string }) {
  useUnsaved((next) => unsaved && next?.state?.visit !== visit);
  return null;
}
