import { Under } from "../ui/Table";
import { Time } from "../ui/Time";
import { rich } from "./text";

const parts = { year: "numeric", month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", second: "2-digit" } as const;
const formatIn = (time: number, timeZone?: string) =>
  new Date(time).toLocaleString(undefined, { ...parts, hourCycle: "h23", timeZoneName: "shortOffset", timeZone });

/** The server knows zones that a browser may not. Their times are given in the viewer's, whose offset shows. */
export function formatSlot(time: number, zone: string): string {
  try {
    return formatIn(time, zone);
  } catch {
    return formatIn(time);
  }
}

/** A time of a schedule in the schedule's zone, and below it in the viewer's if that differs. */
export function SlotTime({ time, zone }: { time: number; zone: string }) {
  const text = formatSlot(time, zone);
  return (
    <div>
      <span className="figure" title={zone}>
        {text}
      </span>
      <Under>{text !== formatIn(time) && rich("{{time}} your time", { time: <Time value={time} /> })}</Under>
    </div>
  );
}
