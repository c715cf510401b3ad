import { statusWords } from "./statusWords";
import { t } from "./text";

const counts = new Intl.NumberFormat();
export const formatCount = (count: number) => counts.format(count);

const units = { ms: t("ms"), s: t("s"), min: t("min"), h: t("h"), d: t("d") };

/** Writes a span of milliseconds in its two largest units. */
export function formatDuration(millis: number): string {
  const ms = Math.max(0, Math.round(millis));
  if (ms < 1000) return `${ms} ${units.ms}`;
  if (ms < 10_000) return `${Number((ms / 1000).toFixed(1))} ${units.s}`;
  const seconds = Math.floor(ms / 1000);
  if (seconds < 60) return `${seconds} ${units.s}`;
  const pair = (amount: number, per: number, large: string, small: string) =>
    `${Math.floor(amount / per)} ${large}${amount % per ? ` ${amount % per} ${small}` : ""}`;
  if (seconds < 3600) return pair(seconds, 60, units.min, units.s);
  if (seconds < 86_400) return pair(Math.floor(seconds / 60), 60, units.h, units.min);
  return pair(Math.floor(seconds / 3600), 24, units.d, units.h);
}

/** Turns TIMED_OUT into "Timed out", in the viewer's language if it is one of the API's statuses. */
export const humanize = (word: string) =>
  statusWords.get(word) ?? word.charAt(0).toUpperCase() + word.slice(1).toLowerCase().replaceAll("_", " ");

/** Drops the words that a run puts around its failed task's reason, which push the cause out of sight. */
export const causeIn = (reason = "") => reason.replace(/Task \S+ failed with status: \w+ and reason: '(.+)'$/s, "$1");

/** The spans, in milliseconds, that an axis may step by. */
export const roundDurations = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500],
  ...[1000, 60_000].flatMap((unit) => [1, 2, 5, 10, 20, 30].map((count) => count * unit)),
  ...[1, 2, 3, 6, 12].map((hours) => hours * 3_600_000),
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500].map((days) => days * 86_400_000),
];
