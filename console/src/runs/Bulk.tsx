import { Group, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { ApiError, api, type Query, type RunSummary, type Schema } from "../api";
import { isOpen } from "../run/outline";
import { FormDialog, useDialog } from "../ui/dialog";
import { shortId } from "../ui/links";
import { Act } from "../ui/role";
import { CancelFields, useCancelFields } from "./CancelFields";
import { t, tn } from "./text";

interface Verb {
  verb: string;
  ask: (count: number) => string;
  tell: (count: number) => string;
  effect: string;
  danger?: boolean;
  /** It is for open runs only, and asks for a reason. */
  ends?: boolean;
  /** It also asks how long to wait for workers. */
  graceful?: boolean;
  send: (ids: string[], query: Query) => Promise<Schema["BulkResponse"]>;
}

const verbs: Verb[] = [
  {
    verb: t("Pause"),
    ask: (count) => tn(count, "Pause {{count}} run?", "Pause {{count}} runs?"),
    tell: (count) => tn(count, "Paused {{count}} run.", "Paused {{count}} runs."),
    effect: t("Tasks under way finish, and no new ones start."),
    send: (ids) => api.put("/workflow/bulk/pause", ids),
  },
  {
    verb: t("Resume"),
    ask: (count) => tn(count, "Resume {{count}} run?", "Resume {{count}} runs?"),
    tell: (count) => tn(count, "Resumed {{count}} run.", "Resumed {{count}} runs."),
    effect: t("Each goes on from where it was paused."),
    send: (ids) => api.put("/workflow/bulk/resume", ids),
  },
  {
    verb: t("Retry"),
    ask: (count) => tn(count, "Retry {{count}} run?", "Retry {{count}} runs?"),
    tell: (count) => tn(count, "Retried {{count}} run.", "Retried {{count}} runs."),
    effect: t("Each goes on from its failed tasks. What succeeded is not repeated."),
    send: (ids) => api.post("/workflow/bulk/retry", ids, { resumeSubworkflowTasks: true }),
  },
  {
    verb: t("Restart"),
    ask: (count) => tn(count, "Restart {{count}} run?", "Restart {{count}} runs?"),
    tell: (count) => tn(count, "Restarted {{count}} run.", "Restarted {{count}} runs."),
    effect: t(
      "Each begins again and repeats every task, also those that succeeded. Its history is erased: attempts, outputs and logs.",
    ),
    danger: true,
    send: (ids) => api.post("/workflow/bulk/restart", ids),
  },
  {
    verb: t("Cancel runs"),
    ask: (count) => tn(count, "Cancel {{count}} run?", "Cancel {{count}} runs?"),
    tell: (count) => tn(count, "Cancelling {{count}} run.", "Cancelling {{count}} runs."),
    effect: t("Nothing new starts. Workers finish what they hold, and then what each run has done is undone."),
    danger: true,
    ends: true,
    graceful: true,
    send: (ids, query) => api.post("/workflow/bulk/cancel", ids, query),
  },
  {
    verb: t("Terminate"),
    ask: (count) => tn(count, "Terminate {{count}} run?", "Terminate {{count}} runs?"),
    tell: (count) => tn(count, "Terminated {{count}} run.", "Terminated {{count}} runs."),
    effect: t("Their open tasks are cancelled, and their children are terminated too."),
    danger: true,
    ends: true,
    send: (ids, { reason }) => api.post("/workflow/bulk/terminate", ids, { reason, ifOpen: true }),
  },
];

interface Props {
  runs: RunSummary[];
  /** Gets the runs for which the action was refused, which stay selected. */
  onDone: (left: string[]) => void;
}

function BulkDialog({ verb, ask, tell, effect, danger, ends, graceful, send, runs, onDone }: Verb & Props) {
  const form = useCancelFields();
  const targets = ends ? runs.filter(isOpen) : runs;
  const skipped = runs.length - targets.length;
  const [left, setLeft] = useState(targets.map((run) => run.workflowId));
  async function submit() {
    const { bulkSuccessfulResults: done, bulkErrorResults } = await send(left, form.values);
    const refused = Object.entries(bulkErrorResults);
    onDone(refused.map(([id]) => id));
    if (refused.length === 0) return done.length;
    setLeft(refused.map(([id]) => id));
    const lines = [`${tell(done.length)} ${t("These were refused:")}`, ...refused.map(([id, why]) => `${shortId(id)}: ${why}`)];
    throw new ApiError(
      409,
      "",
      lines.map((message) => ({ path: "", message })),
    );
  }
  return (
    <FormDialog title={ask(left.length)} verb={verb} danger={danger} form={form} submit={submit} done={tell}>
      <Text size="sm">{effect}</Text>
      {skipped > 0 && (
        <Text size="sm">
          {tn(
            skipped,
            "{{count}} selected run has ended, and stays as it is.",
            "{{count}} selected runs have ended, and stay as they are.",
          )}
        </Text>
      )}
      {graceful && <CancelFields form={form} />}
      {ends && !graceful && <TextInput label={t("Reason")} data-autofocus {...form.text("reason")} />}
    </FormDialog>
  );
}

export function Bulk(props: Props) {
  const { open } = useDialog();
  return (
    <Group gap={6}>
      {verbs.map((verb) => (
        <Act
          key={verb.verb}
          size="xs"
          barred={verb.ends && !props.runs.some(isOpen) && t("All the selected runs have ended.")}
          onClick={() => open(<BulkDialog {...verb} {...props} />)}
        >
          {verb.verb}
        </Act>
      ))}
    </Group>
  );
}
