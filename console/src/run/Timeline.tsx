import { Group, Stack, Switch } from "@mantine/core";
import { IconTimeline } from "@tabler/icons-react";
import { useState } from "react";
import { formatDuration, humanize, roundDurations } from "../ui/format";
import { StatusIcon, statusLook } from "../ui/Status";
import { Empty, Loaded } from "../ui/states";
import { useNow } from "../ui/Time";
import { useAttempts } from "./attempts";
import { type Attempt, attemptName, gathers, isOpen, type Outline, phases } from "./outline";
import { useSelection } from "./selection";
import { t } from "./text";
import { VirtualList } from "./VirtualList";

const MAX_TICKS = 5;

export function Timeline({ run }: { run: Outline }) {
  const [failed, setFailed] = useState(false);
  const { query, more } = useAttempts(run, { failed });
  const selection = useSelection();
  const now = useNow(isOpen(run));
  const span = Math.max((run.endTime || now) - run.startTime, 1);
  const share = (millis: number) => `${(100 * Math.max(millis, 0)) / span}%`;

  const step = roundDurations.find((millis) => span / millis <= MAX_TICKS) ?? span;
  const ticks = Array.from({ length: Math.ceil(span / step - 0.4) }, (_, index) => index * step);

  function row(attempt: Attempt) {
    const { waited, worked } = phases(attempt, now);
    return (
      <button
        type="button"
        className="pick timeline-row"
        aria-pressed={selection.attempt === attempt.number}
        aria-label={t("{{name}}, {{status}}, waited {{waited}}, worked {{worked}}", {
          name: `${attempt.ref} ${attemptName(attempt)}`,
          status: humanize(attempt.status),
          waited: formatDuration(waited),
          worked: formatDuration(worked),
        })}
        onClick={() => selection.select(attempt.ref, attempt)}
      >
        <span className="timeline-name" style={{ paddingLeft: 12 * attempt.passes.length }}>
          <StatusIcon value={attempt.status} />
          <span className="clip">
            <bdi>{attempt.ref}</bdi> <span className="dim">{attemptName(attempt)}</span>
          </span>
        </span>
        <span className="timeline-track">
          <span style={{ width: share(attempt.scheduledTime - run.startTime) }} />
          <span className="timeline-wait" style={{ width: share(waited) }} />
          {attempt.startTime > 0 && (
            <span
              className="timeline-work"
              data-thin={gathers(attempt) || undefined}
              style={{ width: share(worked), background: `var(--mantine-color-${statusLook(attempt.status).color}-5)` }}
            />
          )}
        </span>
        <span className="figure dim">{waited > 0 ? formatDuration(waited) : "–"}</span>
        <span className="figure">{attempt.startTime ? formatDuration(worked) : "–"}</span>
      </button>
    );
  }

  return (
    <Stack gap={0} h="100%" style={{ "--tick": share(step) }}>
      <Group justify="space-between" px="md" py={10} fz="xs">
        <Switch size="xs" label={t("Failed attempts only")} checked={failed} onChange={() => setFailed(!failed)} />
        <Group gap={6} c="dimmed">
          <span className="timeline-wait timeline-key" /> {t("Waiting in the queue")}
          <span className="timeline-work timeline-key" /> {t("Working")}
        </Group>
      </Group>
      <div className="timeline-row timeline-axis" aria-hidden>
        <span>{t("Task")}</span>
        <span className="timeline-track">
          {ticks.map((tick) => (
            <span key={tick} className="clip">
              {tick ? formatDuration(tick) : "0"}
            </span>
          ))}
        </span>
        <span>{t("Waited")}</span>
        <span>{t("Worked")}</span>
      </div>
      <Loaded query={query}>
        {(attempts) =>
          attempts.length ? (
            <VirtualList attempts={attempts} rowHeight={30} more={more} style={{ flex: 1 }}>
              {row}
            </VirtualList>
          ) : (
            <Empty icon={IconTimeline} title={failed ? t("No attempt has failed") : t("No task has been scheduled")} />
          )
        }
      </Loaded>
    </Stack>
  );
}
