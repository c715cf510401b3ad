import type { JsonObject } from "./json";
import type { Schema } from "./schema";

export type { Schema };

/** Any of the schema's SearchResult types. */
export interface SearchResult<T> {
  totalHits: number;
  results: T[];
}

export type ValidationError = Schema["ValidationError"];
export type RunSummary = Schema["WorkflowSummary"];
export type RunCounts = Omit<Schema["WorkflowStats"], "name" | "running">;
export type Queue = Schema["QueueStats"];
export type Stats = Schema["Stats"];
export type EventEntry = Schema["EventLogEntry"];
/** Its tasks are as their author wrote them. */
export type Skill = Omit<Schema["Skill"], "tasks"> & { tasks?: JsonObject[] };
/** A request may leave out its percent, but what is stored has one. It has a skill, or else a version. */
export type Rollout = Omit<Schema["Rollout"], "skill"> & { skill?: Skill; percent: number };
export type Execution = Schema["ScheduleExecution"];
