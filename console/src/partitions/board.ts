import { keepPreviousData, queryOptions, usePrefetchQuery, useQuery } from "@tanstack/react-query";
import { exchange, queryString, type Schema, type SearchResult, usePace } from "../api";

export type CurrentRun = Schema["PartitionRun"];
export type Needs = Schema["WorkflowNeeds"];

/** One workflow and partition, which may have no run. */
export interface Cell {
  workflow: string;
  partition: string;
}

/** The current runs by workflow and partition. */
export interface Board {
  workflows: string[];
  /** The last first. */
  partitions: string[];
  runs: Map<string, Map<string, CurrentRun>>;
  /** Some runs or partitions were too many to show. */
  cut: boolean;
}

/** The most that the API gives in one page. */
const MAX_RUNS = 50_000;
const MAX_COLUMNS = 400;
const DAY = 86_400_000;

const dateOf = (millis: number) => new Date(millis).toISOString().slice(0, 10);
const isDate = (text: string) => /^\d{4}-\d\d-\d\d$/.test(text) && !Number.isNaN(Date.parse(text));
export const daysAgo = (days: number) => dateOf(Date.now() - days * DAY);

/** Adds the dates between others, so that a night on which nothing ran shows. */
function columnsOf(partitions: Set<string>): string[] {
  const dates = [...partitions].filter(isDate).sort();
  const [first, last] = [Date.parse(dates[0] ?? ""), Date.parse(dates.at(-1) ?? "")];
  const all = new Set(partitions);
  if (last - first < MAX_COLUMNS * DAY) for (let day = first; day < last; day += DAY) all.add(dateOf(day));
  return [...all].sort().reverse();
}

export function boardOf({ results, totalHits }: SearchResult<CurrentRun>, graph: Needs[]): Board {
  const runs: Board["runs"] = new Map(graph.map(({ workflowName }) => [workflowName, new Map()]));
  const partitions = new Set<string>();
  for (const run of results) {
    const row = runs.get(run.workflowName) ?? new Map();
    runs.set(run.workflowName, row.set(run.partition, run));
    partitions.add(run.partition);
  }
  const columns = columnsOf(partitions);
  const cut = results.length < totalHits || columns.length > MAX_COLUMNS;
  return { workflows: [...runs.keys()].sort(), partitions: columns.slice(0, MAX_COLUMNS), runs, cut };
}

/** Reads the current runs between two bounds. With `orAll`, it reads them all if there is none between those. */
export function useCurrentRuns(from: string, to: string, orAll: boolean) {
  const { timed, interval } = usePace();
  async function read(bounds: { from?: string; to?: string }, signal: AbortSignal): Promise<SearchResult<CurrentRun>> {
    const { text } = await exchange("GET", `/partitions${queryString({ ...bounds, size: MAX_RUNS })}`, undefined, { signal });
    // It holds no payload, so no number needs parseJson, which is several times slower.
    return JSON.parse(text);
  }
  const options = queryOptions({
    queryKey: ["/partitions", from, to, orAll],
    queryFn: ({ signal }) =>
      timed(async () => {
        const page = await read({ from, to }, signal);
        return orAll && page.totalHits === 0 ? read({}, signal) : page;
      }),
    staleTime: 1000,
  });
  // React shows a screen a moment after it has rendered it, and only then would useQuery begin to read.
  usePrefetchQuery(options);
  return useQuery({ ...options, refetchInterval: interval, placeholderData: keepPreviousData });
}
