import { Drawer, Group, Stack, Title } from "@mantine/core";
import { IconRefresh } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { api, type EventEntry, type JsonObject, type Query, useAction } from "../api";
import { JsonView } from "../ui/Code";
import { Copyable } from "../ui/Copyable";
import { useDialog } from "../ui/dialog";
import { Facts } from "../ui/Facts";
import { formatCount, humanize, plural } from "../ui/format";
import { RunLink } from "../ui/links";
import { Act } from "../ui/role";
import { Status } from "../ui/Status";
import { CellButton, type Column, DataTable, Under } from "../ui/Table";
import { Time } from "../ui/Time";

export const REPLAYABLE = ["FAILED", "SKIPPED", "UNMATCHED"];

export const replay = (filter: Query) => api.post<{ replayed: number }>("/event/log/replay", undefined, filter);
export const replayed = ({ replayed }: { replayed: number }) => `Replayed ${plural(replayed, "message")}.`;

const ThisRun = () => <span className="dim">this run</span>;

/** An EVENT task puts its run in the message. */
function Sender({ entry, here }: { entry: EventEntry; here?: string }) {
  const { workflowInstanceId: id, workflowType: name } = (entry.payload ?? {}) as JsonObject;
  if (typeof id !== "string") return <span className="dim">outside</span>;
  return id === here ? <ThisRun /> : <RunLink id={id} name={typeof name === "string" ? name : undefined} />;
}

function Receivers({ entry: { output }, here, limit }: { entry: EventEntry; here?: string; limit?: number }) {
  const ids = (output.workflowIds ?? (output.workflowId ? [output.workflowId] : [])).slice(0, limit);
  const others = (output.workflowCount ?? 0) - ids.length;
  if (ids.length === 0) return <span className="dim">–</span>;
  return (
    <>
      {ids.map((id) => (
        <span key={id}>{id === here ? <ThisRun /> : <RunLink id={id} />} </span>
      ))}
      {others > 0 && <span className="dim">+{formatCount(others)}</span>}
    </>
  );
}

function EntryDrawer({ entry }: { entry: EventEntry }) {
  const { close } = useDialog();
  const { event, messageId, handler, action, status } = entry;
  const again = useAction(() => replay({ event, messageId, handler }), { done: replayed, onSuccess: close });
  return (
    <Drawer opened onClose={close} title={event} size="lg" className="wrap" returnFocus={false}>
      <Stack>
        <Group justify="space-between">
          <Status value={status} />
          {REPLAYABLE.includes(status) && (
            <Act variant="filled" size="xs" icon={IconRefresh} loading={again.isPending} onClick={again.mutate}>
              Replay
            </Act>
          )}
        </Group>
        <Facts
          items={{
            Reason: entry.reason,
            Time: <Time value={entry.time} />,
            "Message id": <Copyable text={messageId} what="message's id" />,
            From: <Sender entry={entry} />,
            Handler: handler,
            Action: action && humanize(action),
            To: <Receivers entry={entry} />,
          }}
        />
        <Title order={3}>Payload</Title>
        <JsonView label="Payload" value={entry.payload} maxHeight="60vh" />
      </Stack>
    </Drawer>
  );
}

/** Entries of the event log. `here` is the run whose page they are on. */
export function LogTable({ rows, here, empty }: { rows: EventEntry[]; here?: string; empty: ReactNode }) {
  const { open } = useDialog();
  const columns: Column<EventEntry>[] = [
    { title: "Status", width: 148, cell: ({ status }) => <Status value={status} /> },
    {
      title: "Event",
      cell: (entry) => (
        <>
          <CellButton fw={550} onClick={() => open(<EntryDrawer entry={entry} />)}>
            {entry.event}
          </CellButton>
          <Under>{entry.reason}</Under>
        </>
      ),
    },
    { title: "From", width: 170, cell: (entry) => <Sender entry={entry} here={here} /> },
    {
      title: "Handler",
      width: 190,
      cell: ({ handler, action }) => (
        <>
          {handler ?? <span className="dim">none</span>}
          <Under>{action && humanize(action)}</Under>
        </>
      ),
    },
    { title: "To", width: 140, cell: (entry) => <Receivers entry={entry} here={here} limit={1} /> },
    { title: "Time", width: 150, right: true, cell: ({ time }) => <Time value={time} /> },
  ];
  return (
    <DataTable
      rows={rows}
      rowKey={(entry) => `${entry.messageId} ${rows.indexOf(entry)}`}
      columns={columns}
      empty={empty}
      minWidth={980}
    />
  );
}
