import "uplot/dist/uPlot.min.css";
import "./chart.css";
import { Group, Text, Title, useComputedColorScheme, useMantineTheme } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import { useEffect, useRef, useState } from "react";
import uPlot from "uplot";
import { Time } from "../ui/Time";
import { t } from "./text";

export interface ChartKind {
  title: string;
  series: { label: string; color: string; fill?: boolean }[];
  format: (value: number) => string;
  /** The steps between grid lines to choose from. */
  steps?: number[];
}

const HEIGHT = 132;
const hour = new Intl.DateTimeFormat(undefined, { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
const day = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

interface Props {
  kind: ChartKind;
  headline: string;
  caption: string;
  /** Epoch milliseconds, then each series. Null is a gap. */
  data: [number[], ...(number | null)[][]];
}

export function Chart({ kind, headline, caption, data }: Props) {
  const { ref: frame, width } = useElementSize<HTMLDivElement>();
  const host = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  const [pointed, setPointed] = useState<number | null>(null);
  const dark = useComputedColorScheme() === "dark";
  const { colors, fontFamily } = useMantineTheme();

  useEffect(() => {
    if (!width || !host.current) return;
    const axis = { stroke: dark ? "#959cad" : "#636b7b", font: `11px ${fontFamily}`, ticks: { show: false } };
    const options: uPlot.Options = {
      width,
      height: HEIGHT,
      ms: 1,
      padding: [8, 16, 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false }, sync: { key: "overview" } },
      scales: { y: { range: (_plot, _min, max) => [0, Math.max(max * 1.1, 1)] } },
      axes: [
        {
          ...axis,
          size: 24,
          space: 80,
          grid: { show: false },
          values: (_plot, ticks) => ticks.map((tick) => (hour.format(tick) === "00:00" ? day : hour).format(tick)),
        },
        {
          ...axis,
          size: 56,
          space: 28,
          incrs: kind.steps,
          grid: { stroke: dark ? "#2a2e39" : "#eceef2", width: 1 },
          values: (_plot, ticks) => ticks.map(kind.format),
        },
      ],
      series: [
        {},
        ...kind.series.map(({ color, fill }) => {
          const stroke = colors[color]?.[dark ? 4 : 6];
          // A value with gaps on both sides has no line, so it gets a dot.
          const lonely = ({ data }: uPlot, index: number) =>
            [...(data[index] ?? [])].flatMap((value, at, all) =>
              value != null && all[at - 1] == null && all[at + 1] == null ? [at] : [],
            );
          return {
            stroke,
            width: 1.5,
            fill: fill ? `${stroke}22` : undefined,
            points: { show: false, filter: lonely, size: 4, fill: stroke },
          };
        }),
      ],
      hooks: { setCursor: [({ cursor }) => setPointed(cursor.idx ?? null)] },
    };
    const created = new uPlot(options, undefined, host.current);
    plot.current = created;
    return () => created.destroy();
  }, [kind, width, dark, colors, fontFamily]);

  // After every render, since the effect above may just have made an empty plot.
  useEffect(() => {
    if (plot.current && plot.current.data !== data) plot.current.setData(data);
  });

  return (
    <section className="panel chart" aria-label={kind.title}>
      <Group justify="space-between" wrap="nowrap" align="flex-start">
        <Title order={2}>{kind.title}</Title>
        <Group gap="sm" fz="xs" c="dimmed" justify="flex-end" wrap="nowrap">
          {kind.series.map(({ label, color }, index) => {
            const value = pointed === null ? null : data[index + 1]?.[pointed];
            return (
              <span key={label} className="key figure" style={{ "--key": `var(--mantine-color-${color}-5)` } as object}>
                {label} {value != null && <b>{kind.format(value)}</b>}
              </span>
            );
          })}
        </Group>
      </Group>
      <Group gap={8} align="baseline" wrap="nowrap">
        <Text fz={24} fw={600} className="figure">
          {headline}
        </Text>
        <Text size="sm" c="dimmed" className="clip" flex={1}>
          {caption}
        </Text>
        <Text size="xs" c="dimmed">
          {pointed !== null && <Time value={data[0][pointed]} />}
        </Text>
      </Group>
      <div
        ref={frame}
        className="chart-plot"
        style={{ height: HEIGHT }}
        role="img"
        aria-label={t("{{title}} over time", { title: kind.title })}
      >
        <div ref={host} />
      </div>
    </section>
  );
}
