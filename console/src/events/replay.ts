import { api, failed, neutral, type Outcome, partly, type Query, type Schema } from "../api";
import { t, tn } from "./text";

export const REPLAYABLE = ["FAILED", "SKIPPED", "UNMATCHED"];

export const replay = (filter: Query) => api.post<Schema["ReplayReply"]>("/event/log/replay", undefined, filter);

export function outcomeOfReplay(reply: Schema["ReplayReply"]): Outcome {
  const { replayed, skipped, unhandled } = reply;
  if (replayed + unhandled === 0) return neutral(t("There was nothing to replay."));
  const message = [
    replayed && tn(replayed, "Replayed {{count}} message.", "Replayed {{count}} messages."),
    reply.failed && tn(reply.failed, "{{count}} failed again.", "{{count}} failed again."),
    skipped && tn(skipped, "{{count}} did not meet the condition.", "{{count}} did not meet the condition."),
    unhandled &&
      tn(
        unhandled,
        "{{count}} message has no active handler, and did not run.",
        "{{count}} messages have no active handler, and did not run.",
      ),
  ]
    .filter(Boolean)
    .join(" ");
  if (reply.failed + skipped + unhandled === 0) return message;
  return reply.failed > 0 && reply.failed === replayed ? failed(message) : partly(message);
}
