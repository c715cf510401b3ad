import { SimpleGrid } from "@mantine/core";
import type { RunCounts, Stats } from "../api";
import { formatCount, formatDuration, roundDurations } from "../ui/format";
import { Chart, type ChartKind } from "./Chart";
import { t, tn } from "./text";

const compact = new Intl.NumberFormat(undefined, { notation: "compact", maximumFractionDigits: 1 });
const percent = (value: number) => `${Number(value.toFixed(1))}%`;

const throughput: ChartKind = {
  title: t("Throughput"),
  series: [
    { label: t("Started"), color: "indigo" },
    { label: t("Completed"), color: "teal", fill: true },
  ],
  format: compact.format,
  steps: Array.from({ length: 9 }, (_, power) => [1, 2, 5].map((digit) => digit * 10 ** power)).flat(),
};
const failures: ChartKind = {
  title: t("Failure rate"),
  series: [{ label: t("Failed or timed out"), color: "red", fill: true }],
  format: percent,
};
const duration: ChartKind = {
  title: t("Duration"),
  series: [
    { label: "p50", color: "cyan" },
    { label: "p95", color: "indigo" },
    { label: "p99", color: "grape" },
  ],
  format: formatDuration,
  steps: roundDurations,
};
const backlog: ChartKind = {
  ...throughput,
  title: t("Backlog"),
  series: [{ label: t("Open runs"), color: "violet", fill: true }],
};

const unsuccessful = (counts: RunCounts) => counts.failed + counts.timedOut;
const ended = (counts: RunCounts) => counts.completed + counts.terminated + unsuccessful(counts);
const sum = <T,>(items: T[], of: (item: T) => number) => items.reduce((total, item) => total + of(item), 0);

export function Charts({ stats: { points, queues, stepSeconds } }: { stats: Stats }) {
  const times = points.map((point) => point.time);
  const whereEnded = (of: (point: Stats["points"][number]) => number) => points.map((point) => (ended(point) ? of(point) : null));
  const [endings, failed] = [sum(points, ended), sum(points, unsuccessful)];
  const latest = points.findLast(ended);
  return (
    <SimpleGrid cols={{ base: 1, md: 2 }}>
      <Chart
        kind={throughput}
        headline={formatCount(sum(points, (point) => point.started))}
        caption={t("runs started, shown per {{step}}", { step: formatDuration(stepSeconds * 1000) })}
        data={[times, points.map((point) => point.started), points.map((point) => point.completed)]}
      />
      <Chart
        kind={failures}
        headline={endings ? percent((100 * failed) / endings) : "–"}
        caption={
          endings
            ? tn(endings, "{{failed}} of {{count}} run that ended", "{{failed}} of {{count}} runs that ended", {
                failed: formatCount(failed),
              })
            : t("no run has ended")
        }
        data={[times, whereEnded((point) => (100 * unsuccessful(point)) / ended(point))]}
      />
      <Chart
        kind={duration}
        headline={latest ? formatDuration(latest.p95) : "–"}
        caption={
          latest ? t("latest p95, with a median of {{median}}", { median: formatDuration(latest.p50) }) : t("no run has ended")
        }
        data={[times, whereEnded((point) => point.p50), whereEnded((point) => point.p95), whereEnded((point) => point.p99)]}
      />
      <Chart
        kind={backlog}
        headline={formatCount(points.at(-1)?.open ?? 0)}
        caption={tn(
          sum(queues, (queue) => queue.waiting),
          "open now, with {{count}} task in queues",
          "open now, with {{count}} tasks in queues",
        )}
        data={[times, points.map((point) => point.open)]}
      />
    </SimpleGrid>
  );
}
