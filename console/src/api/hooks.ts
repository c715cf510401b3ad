import { notifications } from "@mantine/notifications";
import { type UseQueryOptions, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { api, type Query } from "./http";

export type ReadOptions<T> = Pick<UseQueryOptions<T>, "enabled" | "refetchInterval" | "placeholderData" | "staleTime">;

/** Reads a route under /api. */
export function useApi<T>(route: string, query?: Query, options?: ReadOptions<T>) {
  return useQuery<T>({ queryKey: [route, query], queryFn: ({ signal }) => api.get<T>(route, query, signal), ...options });
}

interface ActionOptions<Result> {
  /** What to tell the user once it has worked. */
  done?: string | ((result: Result) => string);
  onSuccess?: (result: Result) => void;
  /** The caller shows `error` itself, in place of a notification. */
  inlineError?: boolean;
}

/** Changes something on the server, reports the outcome, and reads again whatever is on screen. */
export function useAction<Input = void, Result = unknown>(
  act: (input: Input) => Promise<Result>,
  { done, onSuccess, inlineError }: ActionOptions<Result> = {},
) {
  const client = useQueryClient();
  return useMutation({
    mutationFn: act,
    onSuccess: (result) => {
      if (done) notifications.show({ color: "teal", message: typeof done === "string" ? done : done(result) });
      onSuccess?.(result);
    },
    onError: (error) => {
      if (!inlineError)
        notifications.show({ color: "red", title: "That did not work", message: error.message, autoClose: 10_000 });
    },
    onSettled: () => void client.invalidateQueries(),
  });
}
