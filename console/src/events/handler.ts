import { type EventEntry, type SearchResult, useApi } from "../api";

export interface Handler {
  name: string;
  event: string;
  condition?: string;
  active: boolean;
  actions: { action?: string; start_workflow?: { name: string } }[];
}

/** The newest entry of an event in the log, as a sample of its messages. */
export const useLatestEntry = (event: string) =>
  useApi<SearchResult<EventEntry>>("/event/log", { event, size: 1 }, { enabled: event !== "" }).data?.results[0];
