import { useQuery } from "@tanstack/react-query";
import { api, type JsonObject, listing, path } from "../api";

export interface Cron {
  cronExpression?: string;
  zoneId: string;
}

export interface Schedule extends Cron {
  name: string;
  description?: string;
  cronSchedules?: Cron[];
  startWorkflowRequest: { name: string; input?: JsonObject };
  paused?: boolean;
  pausedReason?: string;
  overlapPolicy?: string;
  runCatchupScheduleInstances?: boolean;
  expandRequest?: boolean;
  scheduleStartTime?: number;
  scheduleEndTime?: number;
  nextRunTime?: number;
}

export const scheduleRoute = (name: string) => path`/scheduler/schedules/${name}`;

export const cronsOf = (schedule: Schedule): Cron[] => (schedule.cronSchedules?.length ? schedule.cronSchedules : [schedule]);

export const overlaps = [
  { value: "ALLOW", label: "Start another" },
  { value: "SKIP", label: "Skip the new one" },
  { value: "QUEUE", label: "Queue the new one" },
  { value: "REPLACE", label: "Terminate the old one" },
];

const SLOTS = 5;

/** The next times of a schedule, saved or not. */
export function useNextTimes(schedule: Schedule) {
  const { scheduleStartTime, scheduleEndTime } = schedule;
  const queries = cronsOf(schedule).map(({ cronExpression, zoneId }) => ({
    cronExpression,
    zoneId,
    scheduleStartTime,
    scheduleEndTime,
  }));
  return useQuery({
    placeholderData: listing.placeholderData,
    queryKey: ["slots", queries, schedule.nextRunTime],
    enabled: queries.every(({ cronExpression }) => cronExpression),
    queryFn: async () => {
      const lists = await Promise.all(queries.map((query) => api.get<number[]>("/scheduler/nextFewSchedules", query)));
      return [...new Set(lists.flat())].sort((a, b) => a - b).slice(0, SLOTS);
    },
  });
}
