import { keepPreviousData, type QueryClient, type QueryFilters, useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";
import { api, exchange, type Query } from "../api";
import { isNotFound } from "../ui/states";

/** Marks a read that changes only when its run does. */
export const ofRun = { ofRun: true };

const parts: QueryFilters = { type: "active", predicate: ({ meta }) => meta?.ofRun === true };

const WAIT = 30_000;
const RETRY = 1000;

const sleep = (millis: number) => new Promise((resolve) => setTimeout(resolve, millis));

/** Reads a part of the run that `useFollow` follows. The last reply stays up when the query changes. */
export function useRunPart<T>(route: string, query?: Query) {
  return useQuery<T>({
    queryKey: [route, query],
    queryFn: ({ signal }) => api.get<T>(route, query, signal),
    placeholderData: keepPreviousData,
    meta: ofRun,
  });
}

/** Returns the run's cursor once that has changed or the wait is over, and nothing if the server does not say. */
async function nextCursor(id: string, cursor: string, signal: AbortSignal) {
  const body = JSON.stringify({ cursors: { [id]: cursor }, waitMillis: WAIT });
  try {
    const either = AbortSignal.any([signal, AbortSignal.timeout(2 * WAIT)]);
    const { text } = await exchange("POST", "/workflow/bulk/watch", body, { signal: either });
    return (JSON.parse(text) as Record<string, string>)[id] ?? cursor;
  } catch {
    return ""; // the reads that follow show why
  }
}

async function follow(client: QueryClient, id: string, signal: AbortSignal) {
  const took = [0, 0, 0];
  for (let cursor = ""; ; ) {
    cursor = await nextCursor(id, cursor, signal);
    // A read that is under way may have begun before the change.
    await client.refetchQueries({ ...parts, fetchStatus: "fetching" }, { cancelRefetch: false });
    if (signal.aborted) return;
    const start = performance.now();
    await client.refetchQueries(parts);
    took.shift();
    took.push(performance.now() - start);
    const reads = client.getQueryCache().findAll(parts);
    if (reads.some(({ state: { error } }) => error && !isNotFound(error))) cursor = "";
    // A busy run gets about a tenth of the server's time. One slow reply does not set the pace.
    await sleep(Math.min(10_000, Math.max(cursor ? 250 : RETRY, 10 * Math.min(...took))));
  }
}

/** Reads a run's parts again whenever it changes. A hidden tab does not wait, since a browser has few connections to one server. */
export function useFollow(id: string) {
  const client = useQueryClient();
  useEffect(() => {
    let following = new AbortController();
    function restart() {
      following.abort();
      following = new AbortController();
      if (!document.hidden) void follow(client, id, following.signal);
    }
    restart();
    document.addEventListener("visibilitychange", restart);
    return () => {
      following.abort();
      document.removeEventListener("visibilitychange", restart);
    };
  }, [client, id]);
}
