import type { Gate, Wire } from "./drawing";

/** What to show on one card besides its definition. */
export interface Decoration {
  /** The status of the task's newest record. A task without one has not been reached. */
  status?: string;
  /** The value that a switch chose, which marks the way through an empty case. */
  chosen?: string;
  /** Drawn as a bar along the bottom of the card. */
  progress?: { total: number; succeeded: number; failed: number; running: number };
  /** Short labels on the top edge, such as "pass 3". `color` is one of the theme's. */
  badges?: { label: string; title?: string; color?: string }[];
  /** Replaces the card's second line: a duration, say, or why it failed. */
  note?: string;
  /** What the task did has been undone. */
  undone?: boolean;
  /** Outlines the card as holding a mistake. */
  finding?: "error" | "warning";
}

export type Decorations = ReadonlyMap<string, Decoration>;

export type Tone = "waiting" | "running" | "done" | "tolerated" | "failed" | "dropped";

const tones = new Map<string, Tone>([
  ["SCHEDULED", "waiting"],
  ["IN_PROGRESS", "running"],
  ["COMPLETED", "done"],
  ["COMPLETED_WITH_ERRORS", "tolerated"],
  ["FAILED", "failed"],
  ["FAILED_WITH_TERMINAL_ERROR", "failed"],
  ["TIMED_OUT", "failed"],
  ["CANCELED", "dropped"],
  ["SKIPPED", "dropped"],
]);

export const toneOf = (status?: string) => (status ? (tones.get(status) ?? "waiting") : undefined);

const PASSED = ["COMPLETED", "COMPLETED_WITH_ERRORS", "SKIPPED"];

/** Whether a run with these decorations has gone along the wire. */
export function isTaken({ after, into }: Wire, decorations: Decorations): boolean {
  if (into !== undefined && !decorations.get(into)?.status) return false;
  return after.some(({ ref, chose, entered }: Gate) => {
    if (!ref) return true;
    const { status, chosen } = decorations.get(ref) ?? {};
    if (!status) return false;
    if (chose) return chosen === undefined ? into !== undefined : chose(chosen);
    // The flow goes on past a permissive task that failed.
    return entered || PASSED.includes(status) || (into !== undefined && toneOf(decorations.get(into)?.status) === "done");
  });
}
