import { keepPreviousData, type UseQueryOptions, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { api, type Query } from "./http";
import { announce, failed, type Outcome } from "./outcome";
import { faultsOf, sentenceOf } from "./plain";
import { t } from "./text";

type ReadOptions<T> = Pick<UseQueryOptions<T>, "enabled" | "refetchInterval" | "placeholderData" | "staleTime" | "gcTime">;

/** Reads a route under /api. */
export function useApi<T>(route: string, query?: Query, options?: ReadOptions<T>) {
  return useQuery<T>({ queryKey: [route, query], queryFn: ({ signal }) => api.get<T>(route, query, signal), ...options });
}

interface ActionOptions<Result> {
  /** What to tell the user once the server has taken it. */
  done?: Outcome | ((result: Result) => Outcome);
  onSuccess?: (result: Result) => void;
  /** The caller shows `error` itself, in place of a notification, for as long as it is on screen. */
  inlineError?: boolean;
}

/** Changes something on the server, reports the outcome, and reads again whatever is on screen. A repeat is ignored while the first is under way. */
export function useAction<Input = void, Result = unknown>(
  act: (input: Input) => Promise<Result>,
  { done, onSuccess, inlineError }: ActionOptions<Result> = {},
) {
  const client = useQueryClient();
  const onScreen = useRef(false);
  useEffect(() => {
    onScreen.current = true;
    return () => {
      onScreen.current = false;
    };
  }, []);
  const underWay = useRef(new Set<Input>()).current;
  const mutation = useMutation({
    mutationFn: act,
    onSuccess: (result) => {
      if (done) announce(typeof done === "function" ? done(result) : done);
      onSuccess?.(result);
    },
    onError: (error) => {
      if (inlineError && onScreen.current) return;
      announce(failed(faultsOf(error).map(sentenceOf).join("; ")), t("That did not work"));
    },
    onSettled: (_result, _error, input) => {
      underWay.delete(input);
      void client.invalidateQueries();
    },
  });
  function mutate(input: Input) {
    if (underWay.has(input)) return;
    underWay.add(input);
    mutation.mutate(input);
  }
  return { ...mutation, mutate };
}

/**
 * Paces the refreshing of a read: every 1 to 10 seconds, aiming at a tenth of the server's time.
 * The quickest of the last three replies sets the pace, so that one slow reply does not.
 */
export function usePace() {
  const took = useRef([0, 0, 0]);
  return {
    interval: () => Math.min(10_000, Math.max(1000, 10 * Math.min(...took.current))),
    async timed<T>(read: () => Promise<T>): Promise<T> {
      const start = performance.now();
      const reply = await read();
      took.current = [...took.current.slice(1), performance.now() - start];
      return reply;
    },
  };
}

/** Reads a route again and again while `live`, and once more when that ends. The last reply stays up when the query changes. */
export function useLive<T>(route: string, query?: Query, live = true) {
  const { timed, interval } = usePace();
  return useQuery<T>({
    queryKey: [route, query, live],
    queryFn: ({ signal }) => timed(() => api.get<T>(route, query, signal)),
    refetchInterval: live && interval,
    placeholderData: keepPreviousData,
  });
}

/** For lists that people read and click in, which should stay fresh without jumping about. */
export const listing = { refetchInterval: 5000, placeholderData: keepPreviousData };
