import type { Queue } from "../api";

/** As long as explain waits before it says NO_POLLER. */
const SILENCE_MILLIS = 10_000;

/** How a queue stands at a time of the server's. Workers that hold tasks may be too busy to poll. */
export function queueStatus({ paused, ready, waiting, held, lastPoll = 0, oldestMillis }: Queue, now: number) {
  if (paused) return "PAUSED";
  if (ready > 0 && held === 0 && now - lastPoll > SILENCE_MILLIS && (!lastPoll || oldestMillis > SILENCE_MILLIS))
    return "NO_WORKER";
  return waiting + held > 0 ? "ACTIVE" : "IDLE";
}
