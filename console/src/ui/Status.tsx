import { Badge } from "@mantine/core";
import {
  type Icon,
  IconAlertTriangle,
  IconArrowBackUp,
  IconBan,
  IconCheck,
  IconClockX,
  IconHourglassHigh,
  IconMinus,
  IconPlayerPauseFilled,
  IconPlayerPlayFilled,
  IconX,
} from "@tabler/icons-react";
import { humanize } from "./format";

const looks: [color: string, icon: Icon, statuses: string[]][] = [
  ["teal", IconCheck, ["COMPLETED", "DELIVERED", "EXECUTED", "DONE", "ACTIVE", "ADDED", "REPLACED", "ACCEPTED", "UPGRADED"]],
  ["blue", IconPlayerPlayFilled, ["RUNNING", "IN_PROGRESS"]],
  ["violet", IconHourglassHigh, ["SCHEDULED", "PENDING", "QUEUED", "HELD", "KEPT"]],
  ["yellow", IconPlayerPauseFilled, ["PAUSED", "DRAINED"]],
  ["orange", IconAlertTriangle, ["COMPLETED_WITH_ERRORS", "UNMATCHED", "NO_WORKER", "INCOMPATIBLE"]],
  ["orange", IconClockX, ["TIMED_OUT"]],
  ["red", IconX, ["FAILED", "FAILED_WITH_TERMINAL_ERROR", "HALTED", "INVALID"]],
  ["blue", IconArrowBackUp, ["UNDOING"]],
  ["grape", IconArrowBackUp, ["UNDONE"]],
  ["red", IconArrowBackUp, ["UNDO_FAILED"]],
  ["gray", IconBan, ["TERMINATED", "CANCELED"]],
];
const byStatus = new Map(looks.flatMap(([color, icon, statuses]) => statuses.map((status) => [status, { color, icon }])));

/** The Mantine colour and the icon of any status. Colour never stands alone: show the icon or the word too. */
export const statusLook = (status: string) => byStatus.get(status) ?? { color: "gray", icon: IconMinus };

export function Status({ value, size = "md" }: { value: string; size?: "sm" | "md" | "lg" }) {
  const { color, icon: Glyph } = statusLook(value);
  return (
    <Badge color={color} size={size} leftSection={<Glyph size={size === "lg" ? 14 : 12} stroke={2.5} />} data-status={value}>
      {humanize(value)}
    </Badge>
  );
}

export function StatusIcon({ value }: { value: string }) {
  const { color, icon: Glyph } = statusLook(value);
  return (
    <Glyph size={14} stroke={2.5} color={`var(--mantine-color-${color}-text)`} style={{ flex: "none" }} title={humanize(value)} />
  );
}
