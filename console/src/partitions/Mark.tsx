import { Group } from "@mantine/core";
import type { CSSProperties } from "react";
import { humanize } from "../ui/format";
import { statusLook } from "../ui/Status";
import type { CurrentRun } from "./board";
import { t } from "./text";

type Standing = Pick<CurrentRun, "status" | "stale">;

export function standingOf(run?: Standing): string {
  if (!run) return t("No run");
  return run.stale ? t("{{status}}, stale", { status: humanize(run.status) }) : humanize(run.status);
}

/** The props that draw an element as a run's square. Its sign comes from the style sheet, since thousands of icons would be slow. */
export const markOf = (run?: Standing) => ({
  className: "mark",
  "data-status": run?.status,
  "data-stale": run?.stale || undefined,
  style: run && ({ "--tone": `var(--mantine-color-${statusLook(run.status).color}-7)` } as CSSProperties),
});

const shown: (Standing | undefined)[] = [
  ...(["COMPLETED", "RUNNING", "PAUSED", "FAILED", "TIMED_OUT", "TERMINATED"] as const).map((status) => ({
    status,
    stale: false,
  })),
  { status: "COMPLETED", stale: true },
  undefined,
];

export function Legend() {
  return (
    <Group gap="2px 14px" fz="xs" c="dimmed" className="panel-foot">
      {shown.map((run) => (
        <Group key={standingOf(run)} gap={4}>
          <span {...markOf(run)} aria-hidden />
          {run?.stale ? t("Stale: what it was built on has changed") : standingOf(run)}
        </Group>
      ))}
    </Group>
  );
}
