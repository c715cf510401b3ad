import { Group, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { ApiError, api } from "../api";
import { FormDialog, useDialog } from "../ui/dialog";
import { plural } from "../ui/format";
import { shortId } from "../ui/links";
import { Act } from "../ui/role";

interface Reply {
  bulkSuccessfulResults: string[];
  bulkErrorResults: Record<string, string>;
}

interface Verb {
  verb: string;
  past: string;
  effect: string;
  danger?: boolean;
  send: (ids: string[], reason: string) => Promise<Reply>;
}

const verbs: Verb[] = [
  {
    verb: "Pause",
    past: "Paused",
    effect: "Tasks under way finish, and no new ones start.",
    send: (ids) => api.put("/workflow/bulk/pause", ids),
  },
  {
    verb: "Resume",
    past: "Resumed",
    effect: "Each goes on from where it was paused.",
    send: (ids) => api.put("/workflow/bulk/resume", ids),
  },
  {
    verb: "Retry",
    past: "Retried",
    effect: "Each goes on from its failed tasks. What succeeded is not repeated.",
    send: (ids) => api.post("/workflow/bulk/retry", ids, { resumeSubworkflowTasks: true }),
  },
  {
    verb: "Restart",
    past: "Restarted",
    effect: "Each begins again, and repeats every task.",
    send: (ids) => api.post("/workflow/bulk/restart", ids),
  },
  {
    verb: "Terminate",
    past: "Terminated",
    effect: "Their open tasks are cancelled, and their children are terminated too.",
    danger: true,
    send: (ids, reason) => api.post("/workflow/bulk/terminate", ids, { reason }),
  },
];

interface Props {
  ids: string[];
  /** Gets the runs for which the action was refused, which stay selected. */
  onDone: (left: string[]) => void;
}

function BulkDialog({ verb, past, effect, danger, send, ids, onDone }: Verb & Props) {
  const [reason, setReason] = useState("");
  const [left, setLeft] = useState(ids);
  async function submit() {
    const { bulkSuccessfulResults: done, bulkErrorResults } = await send(left, reason);
    const refused = Object.entries(bulkErrorResults);
    onDone(refused.map(([id]) => id));
    if (refused.length === 0) return done.length;
    setLeft(refused.map(([id]) => id));
    const summary = { path: `${past} ${plural(done.length, "run")}.`, message: "These were refused:" };
    throw new ApiError(409, "", [summary, ...refused.map(([id, message]) => ({ path: shortId(id), message }))]);
  }
  return (
    <FormDialog
      title={`${verb} ${plural(left.length, "run")}?`}
      verb={verb}
      danger={danger}
      submit={submit}
      done={(count) => `${past} ${plural(count, "run")}.`}
    >
      <Text size="sm">{effect}</Text>
      {danger && <TextInput label="Reason" data-autofocus value={reason} onChange={(event) => setReason(event.target.value)} />}
    </FormDialog>
  );
}

export function Bulk(props: Props) {
  const { open } = useDialog();
  return (
    <Group gap={6}>
      {verbs.map((verb) => (
        <Act key={verb.verb} size="xs" onClick={() => open(<BulkDialog {...verb} {...props} />)}>
          {verb.verb}
        </Act>
      ))}
    </Group>
  );
}
