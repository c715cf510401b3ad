import { useEffect, useState } from "react";
import { formatDuration } from "./format";
import { t } from "./text";

const clock = { hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" } as const;
const thisYear = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", ...clock });
const anyYear = new Intl.DateTimeFormat(undefined, { year: "numeric", month: "short", day: "numeric", ...clock });
const timeOnly = new Intl.DateTimeFormat(undefined, clock);
const complete = new Intl.DateTimeFormat(undefined, { dateStyle: "full", timeStyle: "long" });

/** The current time, renewed each second while `ticking`. */
export function useNow(ticking = true): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (!ticking) return;
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, [ticking]);
  return now;
}

interface TimeProps {
  /** Epoch milliseconds or ISO text. Zero is unset. */
  value: number | string | undefined;
  /** Leaves out the date. */
  short?: boolean;
}

/** A moment in the viewer's zone. */
export function Time({ value, short }: TimeProps) {
  const date = new Date(value || Number.NaN);
  if (Number.isNaN(date.getTime())) return <span className="dim">–</span>;
  const dated = date.getFullYear() === new Date().getFullYear() ? thisYear : anyYear;
  return (
    <time dateTime={date.toISOString()} title={complete.format(date)} className="figure">
      {(short ? timeOnly : dated).format(date)}
    </time>
  );
}

/** How long ago a moment was, or how far ahead it is. */
export function Ago({ value }: { value: number | undefined }) {
  const now = useNow();
  if (!value) return <span className="dim">{t("never")}</span>;
  const span = formatDuration(Math.floor(Math.abs(now - value) / 1000) * 1000);
  return (
    <time title={complete.format(value)} className="figure">
      {Math.abs(now - value) < 2000 ? t("just now") : value > now ? t("in {{span}}", { span }) : t("{{span}} ago", { span })}
    </time>
  );
}

/** The time from one moment to another, or until now. */
export function Elapsed({ from, to }: { from: number; to?: number }) {
  const now = useNow(!to);
  return <span className="figure">{formatDuration((to || now) - from)}</span>;
}
