import { Drawer, Group, Stack, Title } from "@mantine/core";
import { IconRefresh } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { type EventEntry, type JsonObject, useAction } from "../api";
import { JsonView } from "../ui/Code";
import { Copyable } from "../ui/Copyable";
import { useDialog } from "../ui/dialog";
import { Facts } from "../ui/Facts";
import { formatCount } from "../ui/format";
import { RunLink } from "../ui/links";
import { Act } from "../ui/role";
import { Status } from "../ui/Status";
import { CellButton, type Column, DataTable, Under } from "../ui/Table";
import { Time } from "../ui/Time";
import { actionLabel } from "./actionFields";
import { outcomeOfReplay, REPLAYABLE, replay } from "./replay";
import { t } from "./text";

const ThisRun = () => <span className="dim">{t("this run")}</span>;

/** An EVENT task puts its run in the message. */
function Sender({ entry, here }: { entry: EventEntry; here?: string }) {
  const { workflowInstanceId: id, workflowType: name } = (entry.payload ?? {}) as JsonObject;
  if (typeof id !== "string") return <span className="dim">{t("outside")}</span>;
  return id === here ? <ThisRun /> : <RunLink id={id} name={typeof name === "string" ? name : undefined} />;
}

/** How an action names the runs that it reached, in its free-form output. */
type Reached = { workflowId?: string; workflowIds?: string[]; workflowCount?: number };

function Receivers({ entry: { output }, here, limit }: { entry: EventEntry; here?: string; limit?: number }) {
  const { workflowId, workflowIds, workflowCount = 0 } = output as Reached;
  const ids = (workflowIds ?? (workflowId ? [workflowId] : [])).slice(0, limit);
  const others = workflowCount - ids.length;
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
  const again = useAction(() => replay({ event, messageId, handler }), { done: outcomeOfReplay, onSuccess: close });
  return (
    <Drawer opened onClose={close} title={event} size="lg" className="wrap" returnFocus={false}>
      <Stack>
        <Group justify="space-between">
          <Status value={status} />
          {REPLAYABLE.includes(status) && (
            <Act variant="filled" size="xs" icon={IconRefresh} loading={again.isPending} onClick={again.mutate}>
              {t("Replay")}
            </Act>
          )}
        </Group>
        <Facts
          items={{
            [t("Reason")]: entry.reason,
            [t("Time")]: <Time value={entry.time} />,
            [t("Message id")]: <Copyable text={messageId} what={t("message's id")} />,
            [t("From")]: <Sender entry={entry} />,
            [t("Handler")]: handler,
            [t("Action")]: action && actionLabel(action),
            [t("To")]: <Receivers entry={entry} />,
          }}
        />
        <Title order={3}>{t("Payload")}</Title>
        <JsonView label={t("Payload")} value={entry.payload} maxHeight="60vh" />
      </Stack>
    </Drawer>
  );
}

/** Entries of the event log. `here` is the run whose page they are on. */
export function LogTable({ rows, here, empty }: { rows: EventEntry[]; here?: string; empty: ReactNode }) {
  const { open } = useDialog();
  const columns: Column<EventEntry>[] = [
    { title: t("Status"), width: 148, cell: ({ status }) => <Status value={status} /> },
    {
      title: t("Event"),
      cell: (entry) => (
        <>
          <CellButton fw={550} onClick={() => open(<EntryDrawer entry={entry} />)}>
            {entry.event}
          </CellButton>
          <Under>{entry.reason}</Under>
        </>
      ),
    },
    { title: t("From"), width: 170, cell: (entry) => <Sender entry={entry} here={here} /> },
    {
      title: t("Handler"),
      width: 190,
      cell: ({ handler, action }) => (
        <>
          {handler ?? <span className="dim">{t("none")}</span>}
          <Under>{action && actionLabel(action)}</Under>
        </>
      ),
    },
    { title: t("To"), width: 140, cell: (entry) => <Receivers entry={entry} here={here} limit={1} /> },
    { title: t("Time"), width: 150, right: true, cell: ({ time }) => <Time value={time} /> },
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
