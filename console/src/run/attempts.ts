import { useInfiniteQuery } from "@tanstack/react-query";
import { api, path, type Query } from "../api";
import { ofRun } from "./live";
import type { Attempt, Outline } from "./outline";

export const attemptsRoute = (run: Outline) => path`/workflow/${run.workflowId}/attempts`;

const PAGE = 200;

/** A run's attempts, read a page at a time as `more` is called. */
export function useAttempts(run: Outline, filter: Query) {
  const query = useInfiniteQuery({
    queryKey: [attemptsRoute(run), "pages", filter],
    queryFn: ({ pageParam: after, signal }) => api.get<Attempt[]>(attemptsRoute(run), { ...filter, after, size: PAGE }, signal),
    initialPageParam: 0,
    getNextPageParam: (page) => (page.length === PAGE ? page.at(-1)?.number : undefined),
    meta: ofRun,
    select: ({ pages }) => pages.flat(),
  });
  return { query, more: query.hasNextPage ? () => void query.fetchNextPage({ cancelRefetch: false }) : undefined };
}
