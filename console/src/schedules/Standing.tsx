import { Alert, Badge, Group } from "@mantine/core";
import { api, listing, type Schema, useAction, useApi } from "../api";
import { Act } from "../ui/role";
import { Status } from "../ui/Status";
import { Ago } from "../ui/Time";
import { type Schedule, workflowOf } from "./schedule";
import { rich, t } from "./text";

const useScheduler = () => useApi<Schema["SchedulerStatus"]>("/scheduler/admin/status", undefined, listing).data;

/** Whether a schedule's workflow, in its version if it names one, is missing. Undefined until that is known. */
function useLacksWorkflow(schedule: Schedule) {
  const { data } = useApi<Record<string, { version: number }[]>>("/metadata/workflow/names-and-versions", undefined, listing);
  const { version, workflowDef } = schedule.startWorkflowRequest ?? {};
  const versions = new Map(Object.entries(data ?? {})).get(workflowOf(schedule)) ?? [];
  return data && !workflowDef && !versions.some((known) => !version || known.version === version);
}

/** Says whether a schedule will start runs, and if not, why. */
export function Standing({ schedule, size = "md" }: { schedule: Schedule; size?: "md" | "lg" }) {
  const scheduler = useScheduler();
  const lacksWorkflow = useLacksWorkflow(schedule);
  const { paused, nextRunTime, scheduleStartTime = 0, scheduleEndTime = 0 } = schedule;
  const badge = (color: string, label: string) => (
    <Badge color={color} size={size} flex="none">
      {label}
    </Badge>
  );
  if (paused) return <Status value="PAUSED" size={size} />;
  if (!nextRunTime) return scheduleEndTime > scheduleStartTime ? badge("gray", t("Ended")) : badge("red", t("Never fires"));
  if (!scheduler || lacksWorkflow === undefined) return null;
  if (scheduler.paused) return badge("yellow", t("Scheduler paused"));
  return lacksWorkflow ? badge("red", t("No such workflow")) : <Status value="ACTIVE" size={size} />;
}

/** Whether a schedule's next time will come to pass. */
export function useFires({ paused }: Schedule) {
  const scheduler = useScheduler();
  return !paused && !scheduler?.paused;
}

export function SchedulerPause() {
  const scheduler = useScheduler();
  const resume = useAction(() => api.post("/scheduler/admin/resume"), { done: t("Resumed the scheduler.") });
  if (!scheduler?.paused) return null;
  return (
    <Alert color="yellow">
      <Group justify="space-between" gap="xs">
        <span>
          {rich("The whole scheduler was paused {{ago}}, so no schedule fires.", { ago: <Ago value={scheduler.pauseTime} /> })}
        </span>
        <Act size="xs" onClick={resume.mutate}>
          {t("Resume the scheduler")}
        </Act>
      </Group>
    </Alert>
  );
}
