import { useWindowEvent } from "@mantine/hooks";
import { useBlocker } from "react-router";
import { Confirm } from "../Confirm";

/** Asks before unsaved work is left, by a link, the back button, a reload or closing the tab. */
export function LeaveGuard({ unsaved, visit }: { unsaved: boolean; visit: string }) {
  const blocker = useBlocker(({ nextLocation }) => unsaved && nextLocation.state?.visit !== visit);
  useWindowEvent("beforeunload", (event) => unsaved && event.preventDefault());
  if (blocker.state !== "blocked") return null;
  return (
    <Confirm
      title="Leave without saving?"
      action="Discard changes"
      cancel="Keep editing"
      onConfirm={blocker.proceed}
      onClose={blocker.reset}
    >
      Your changes to this workflow will be lost.
    </Confirm>
  );
}
