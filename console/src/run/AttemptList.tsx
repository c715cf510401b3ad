import { Group, Stack, Switch, Text, Title } from "@mantine/core";
import { useState } from "react";
import type { Query } from "../api";
import { formatDuration } from "../ui/format";
import { StatusIcon } from "../ui/Status";
import { Loaded } from "../ui/states";
import { useAttempts } from "./attempts";
import { type Attempt, attemptName, type Outline } from "./outline";
import { t } from "./text";
import { VirtualList } from "./VirtualList";

interface Props {
  run: Outline;
  title: string;
  filter: Query;
  /** Whether to begin with only those that failed. */
  failedFirst: boolean;
  chosen: number;
  choose: (attempt: Attempt) => void;
}

export function AttemptList({ run, title, filter, failedFirst, chosen, choose }: Props) {
  const [failed, setFailed] = useState(failedFirst);
  const { query, more } = useAttempts(run, { ...filter, failed });
  return (
    <Stack gap={6} component="section" aria-label={title}>
      <Group justify="space-between">
        <Title order={3}>{title}</Title>
        <Switch size="xs" label={t("Failed only")} checked={failed} onChange={() => setFailed(!failed)} />
      </Group>
      <Loaded query={query}>
        {(attempts) =>
          attempts.length === 0 ? (
            <Text size="sm" c="dimmed">
              {t("None.")}
            </Text>
          ) : (
            <VirtualList attempts={attempts} rowHeight={28} more={more} style={{ maxHeight: 154, margin: "0 -8px" }}>
              {(attempt) => (
                <button type="button" className="pick" aria-pressed={attempt.number === chosen} onClick={() => choose(attempt)}>
                  <StatusIcon value={attempt.status} />
                  <Text span inherit flex="none" maw="65%" className="clip">
                    {[attempt.ref !== filter.ref && attempt.ref, attemptName(attempt)].filter(Boolean).join(" · ")}
                  </Text>
                  <Text span inherit c="dimmed" className="clip" flex={1}>
                    {attempt.reasonForIncompletion ?? attempt.workerId}
                  </Text>
                  {attempt.startTime > 0 && attempt.endTime > 0 && (
                    <span className="figure dim">{formatDuration(attempt.endTime - attempt.startTime)}</span>
                  )}
                </button>
              )}
            </VirtualList>
          )
        }
      </Loaded>
    </Stack>
  );
}
