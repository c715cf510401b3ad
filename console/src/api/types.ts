import type { JsonObject } from "./json";

export interface SearchResult<T> {
  totalHits: number;
  results: T[];
}

export interface RunSummary {
  workflowId: string;
  workflowType: string;
  version: number;
  status: string;
  startTime: string;
  endTime?: string;
  correlationId?: string;
  reasonForIncompletion?: string;
  labels?: Record<string, string>;
}

export interface RunCounts {
  started: number;
  completed: number;
  failed: number;
  timedOut: number;
  terminated: number;
}

export interface Queue {
  taskType: string;
  domain?: string;
  waiting: number;
  ready: number;
  held: number;
  oldestMillis: number;
  lastPoll?: number;
  paused: boolean;
}

export interface Stats {
  from: number;
  to: number;
  stepSeconds: number;
  points: (RunCounts & { time: number; open: number; p50: number; p95: number; p99: number })[];
  workflows: (RunCounts & { name: string; running: number })[];
  queues: Queue[];
}

export interface EventEntry {
  messageId: string;
  event: string;
  handler?: string;
  action?: string;
  status: string;
  payload: unknown;
  output: { workflowId?: string; workflowIds?: string[]; workflowCount?: number };
  reason?: string;
  time: number;
}

export interface Skill {
  id: string;
  version: number;
  before?: string;
  after?: string;
  optional?: boolean;
  remove?: boolean;
  tasks?: JsonObject[];
}

export interface Rollout {
  name: string;
  workflowName: string;
  skill: Skill;
  query?: string;
  percent: number;
  includeFuture?: boolean;
  haltAfterFailures?: number;
  dryRun?: boolean;
  state: string;
  counts: Record<string, number>;
  failures: number;
}

export interface Execution {
  executionId: string;
  scheduleName: string;
  scheduledTime: number;
  executionTime: number;
  workflowId?: string;
  state: string;
  reason?: string;
}
