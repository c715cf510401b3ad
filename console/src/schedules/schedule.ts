import { useQuery } from "@tanstack/react-query";
import { api, listing, path, type Schema } from "../api";
import { t } from "./text";

export type Schedule = Schema["Schedule"];
export type Timing = Pick<Schedule, "cronExpression" | "zoneId" | "scheduleStartTime" | "scheduleEndTime" | "nextRunTime"> &
  Partial<Pick<Schedule, "cronSchedules">>;

export const scheduleRoute = (name: string) => path`/scheduler/schedules/${name}`;
/** For reading: the plain route of a schedule named "search" is the search's. */
export const definitionRoute = (name: string) => `${scheduleRoute(name)}/definition`;

export const workflowOf = (schedule: Schedule) => schedule.startWorkflowRequest?.name ?? "";

export const cronsOf = (timing: Timing): Pick<Timing, "cronExpression" | "zoneId">[] =>
  timing.cronSchedules?.length ? timing.cronSchedules : [timing];

export const overlaps = [
  { value: "ALLOW", label: t("Start another") },
  { value: "SKIP", label: t("Skip the new one") },
  { value: "QUEUE", label: t("Queue the new one") },
  { value: "REPLACE", label: t("Terminate the old one") },
];

const SLOTS = 5;

/** The next times of a schedule, saved or not, each with the zone of its cron. */
export function useNextTimes(timing: Timing) {
  const { scheduleStartTime, scheduleEndTime } = timing;
  const queries = cronsOf(timing).map(({ cronExpression, zoneId }) => ({
    cronExpression,
    zoneId,
    scheduleStartTime,
    scheduleEndTime,
  }));
  async function slotsOf(query: (typeof queries)[number]) {
    const times = await api.get<number[]>("/scheduler/nextFewSchedules", query);
    return times.map((time) => [time, query.zoneId] as const);
  }
  return useQuery({
    placeholderData: listing.placeholderData,
    queryKey: ["slots", queries, timing.nextRunTime],
    enabled: queries.every(({ cronExpression }) => cronExpression),
    queryFn: async () => {
      const zones = new Map((await Promise.all(queries.map(slotsOf))).flat());
      return [...zones]
        .map(([time, zone]) => ({ time, zone }))
        .sort((a, b) => a.time - b.time)
        .slice(0, SLOTS);
    },
  });
}
