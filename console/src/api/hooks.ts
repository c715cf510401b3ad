import { notifications } from "@mantine/notifications";
import { keepPreviousData, type UseQueryOptions, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { ApiError, api, type Query } from "./http";

type ReadOptions<T> = Pick<UseQueryOptions<T>, "enabled" | "refetchInterval" | "placeholderData" | "staleTime">;

/** Reads a route under /api. */
export function useApi<T>(route: string, query?: Query, options?: ReadOptions<T>) {
  return useQuery<T>({ queryKey: [route, query], queryFn: ({ signal }) => api.get<T>(route, query, signal), ...options });
}

interface ActionOptions<Result> {
  /** What to tell the user once it has worked. */
  done?: string | ((result: Result) => string);
  onSuccess?: (result: Result) => void;
  /** The caller shows `error` itself, in place of a notification, for as long as it is on screen. */
  inlineError?: boolean;
}

/** An error in one text, with the faults that a refusal lists. */
function describe(error: Error): string {
  const faults = error instanceof ApiError ? error.validationErrors : [];
  return faults.map(({ path, message }) => `${path} ${message}`).join("; ") || error.message;
}

/** Changes something on the server, reports the outcome, and reads again whatever is on screen. */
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
  return useMutation({
    mutationFn: act,
    onSuccess: (result) => {
      if (done) notifications.show({ color: "teal", message: typeof done === "string" ? done : done(result) });
      onSuccess?.(result);
    },
    onError: (error) => {
      if (inlineError && onScreen.current) return;
      notifications.show({ color: "red", title: "That did not work", message: describe(error), autoClose: 10_000 });
    },
    onSettled: () => void client.invalidateQueries(),
  });
}

/** Paces the refreshing of a read: each second at most, and slowly enough that it takes a tenth of the server's time. */
export function usePace() {
  const took = useRef(0);
  return {
    interval: () => Math.max(1000, 10 * took.current),
    async timed<T>(read: () => Promise<T>): Promise<T> {
      const start = performance.now();
      const reply = await read();
      took.current = performance.now() - start;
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
