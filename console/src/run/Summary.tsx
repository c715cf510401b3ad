import { Progress as Bar, Group, Stack } from "@mantine/core";
import type { Schema } from "../api";
import { formatCount } from "../ui/format";
import type { Progress } from "./outline";
import { t, tn } from "./text";

/** How far a fan-out has come. `activity` tells apart the batches or branches that are under way. */
export function Summary({ progress, activity }: { progress: Progress; activity?: Partial<Schema["BatchActivity"]> }) {
  const { total, succeeded, failed, running } = progress;
  const { held = 0, backoff = 0, queued = 0, waiting = 0 } = activity ?? {};
  const untold = activity ? 0 : running;
  const left = total - succeeded - failed - held - backoff - queued - waiting - untold;
  const parts = [
    { count: succeeded, color: "teal", words: tn(succeeded, "{{count}} succeeded", "{{count}} succeeded") },
    { count: failed, color: "red", words: tn(failed, "{{count}} failed", "{{count}} failed") },
    { count: backoff, color: "orange", words: tn(backoff, "{{count}} waiting to retry", "{{count}} waiting to retry") },
    { count: held, color: "blue", words: tn(held, "{{count}} running", "{{count}} running") },
    { count: queued, color: "violet", words: tn(queued, "{{count}} queued", "{{count}} queued") },
    { count: waiting, color: "cyan", words: tn(waiting, "{{count}} waiting", "{{count}} waiting") },
    { count: untold, color: "gray", words: tn(untold, "{{count}} under way", "{{count}} under way") },
    { count: left, color: "transparent", words: tn(left, "{{count}} not done", "{{count}} not done") },
  ].filter(({ count }) => count > 0);
  return (
    <Stack gap={8}>
      <Group justify="space-between" fz="sm" wrap="nowrap" align="baseline">
        <span>{parts.map(({ words }) => words).join(" · ")}</span>
        <span className="dim figure">{t("of {{total}}", { total: formatCount(total) })}</span>
      </Group>
      <Bar.Root size={8} aria-hidden>
        {parts.map(({ count, color }) => (
          <Bar.Section key={color} color={color} miw={4} value={(100 * count) / total} />
        ))}
      </Bar.Root>
    </Stack>
  );
}
