const counts = new Intl.NumberFormat();
export const formatCount = (count: number) => counts.format(count);

export const plural = (count: number, one: string, many = `${one}s`) => `${formatCount(count)} ${count === 1 ? one : many}`;

/** Writes a span of milliseconds in its two largest units. */
export function formatDuration(millis: number): string {
  const ms = Math.max(0, Math.round(millis));
  if (ms < 1000) return `${ms} ms`;
  if (ms < 10_000) return `${Number((ms / 1000).toFixed(1))} s`;
  const seconds = Math.floor(ms / 1000);
  if (seconds < 60) return `${seconds} s`;
  const pair = (amount: number, per: number, large: string, small: string) =>
    `${Math.floor(amount / per)} ${large}${amount % per ? ` ${amount % per} ${small}` : ""}`;
  if (seconds < 3600) return pair(seconds, 60, "min", "s");
  if (seconds < 86_400) return pair(Math.floor(seconds / 60), 60, "h", "min");
  return pair(Math.floor(seconds / 3600), 24, "d", "h");
}

/** Turns TIMED_OUT into "Timed out". */
export const humanize = (word: string) => word.charAt(0).toUpperCase() + word.slice(1).toLowerCase().replaceAll("_", " ");
