import { Anchor, Group, Stack, Text, Title } from "@mantine/core";
import { type ReactNode, useState } from "react";
import type { Schema } from "../api";
import { causeIn, formatCount } from "../ui/format";
import { RetryButton } from "./Controls";
import { isRetriable, isTolerated, type Outline, type Step } from "./outline";
import { t, tn } from "./text";

type Reason = Schema["BatchError"];

const SHOWN = 8;

interface Props {
  label: string;
  title: string;
  reasons: Reason[];
  action?: ReactNode;
  note?: string | false;
}

export function Reasons({ label, title, reasons, action, note }: Props) {
  const [all, showAll] = useState(false);
  const rarer = all ? 0 : reasons.length - SHOWN;
  if (reasons.length === 0) return null;
  return (
    <Stack gap={6} component="section" aria-label={label}>
      <Group justify="space-between">
        <Title order={3}>{title}</Title>
        {action}
      </Group>
      {reasons.slice(0, all ? undefined : SHOWN).map(({ reason, count }) => (
        <Group key={reason} className="reason" wrap="nowrap" align="baseline" gap="sm">
          <b className="figure">{formatCount(count)} ×</b>
          {causeIn(reason) || t("No reason was given.")}
        </Group>
      ))}
      {rarer > 0 && (
        <Anchor component="button" size="xs" ta="left" onClick={() => showAll(true)}>
          {tn(rarer, "Show {{count}} rarer reason", "Show {{count}} rarer reasons")}
        </Anchor>
      )}
      {note && (
        <Text size="xs" c="dimmed">
          {note}
        </Text>
      )}
    </Stack>
  );
}

/** Why the batches or branches of a step failed for good, with the way to redo them. */
export function Errors({ run, step, ...list }: { run: Outline; step: Step } & Pick<Props, "reasons" | "note">) {
  const barred = isTolerated(step)
    ? t("These failures were tolerated, so a retry leaves them alone.")
    : !isRetriable(run) && t("Failed tasks can be retried once the run has failed.");
  const retry = (
    <RetryButton run={run} size="xs" barred={barred}>
      {t("Retry failed")}
    </RetryButton>
  );
  return <Reasons label={t("Errors")} title={t("Errors by reason")} action={retry} {...list} />;
}
