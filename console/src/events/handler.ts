import { type EventEntry, path, type Schema, type SearchResult, useApi } from "../api";

export type Handler = Schema["EventHandler"];

export const handlerRoute = (name: string) => path`/event/handler/${name}`;

/** The newest entry of an event in the log, as a sample of its messages. */
export const useLatestEntry = (event: string) =>
  useApi<SearchResult<EventEntry>>("/event/log", { event, size: 1 }, { enabled: event !== "" }).data?.results[0];
