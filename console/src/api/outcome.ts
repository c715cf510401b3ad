import { notifications } from "@mantine/notifications";

/** What to tell the user about a call that the server took. Text alone says that all went well. */
export type Outcome = string | { color: "orange" | "red" | "gray"; message: string };

/** Some of it failed. */
export const partly = (message: string): Outcome => ({ color: "orange", message });
export const failed = (message: string): Outcome => ({ color: "red", message });
/** Nothing changed, or the result is not known yet. */
export const neutral = (message: string): Outcome => ({ color: "gray", message });

export function announce(outcome: Outcome, title?: string) {
  const { color, message } = typeof outcome === "string" ? { color: "teal", message: outcome } : outcome;
  notifications.show({
    color,
    title,
    message,
    autoClose: color === "teal" ? 4000 : 10_000,
    className: "wrap",
    "data-color": color,
  });
}
