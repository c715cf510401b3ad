import { Text } from "@mantine/core";
import { IconSearch, IconStack2 } from "@tabler/icons-react";
import { listing, path, type Queue, type Stats, useApi } from "../api";
import { PauseButton } from "../ui/buttons";
import { TextFilter, useUrlState } from "../ui/filters";
import { formatDuration } from "../ui/format";
import { Page, Panel } from "../ui/Page";
import { Status } from "../ui/Status";
import { matcher } from "../ui/search";
import { Empty, Loaded } from "../ui/states";
import { type Column, Count, DataTable, Under } from "../ui/Table";
import { Ago } from "../ui/Time";
import { queueStatus } from "./health";

interface Poll {
  queueName: string;
  domain?: string;
  workerId?: string;
}

function pauseButton({ taskType, paused }: Queue) {
  const done = paused ? `Resumed ${taskType}.` : `Paused ${taskType} in every domain. Workers keep the tasks that they hold.`;
  return <PauseButton size="xs" route={path`/tasks/queue/${taskType}`} name={taskType} paused={paused} done={done} />;
}

export default function Queues() {
  const stats = useApi<Stats>("/stats", undefined, listing);
  const polls = useApi<Poll[]>("/tasks/queue/polldata/all", undefined, listing);
  const text = useUrlState().get("text");
  const matches = matcher(text);
  const workerOf = ({ taskType, domain }: Queue) =>
    polls.data?.find((poll) => poll.queueName === taskType && poll.domain === domain)?.workerId;
  const columns: Column<Queue>[] = [
    {
      title: "Task type",
      cell: ({ taskType, domain }) => (
        <>
          <Text inherit fw={550} className="clip">
            {taskType}
          </Text>
          <Under>{domain && `in the domain ${domain}`}</Under>
        </>
      ),
    },
    { title: "Status", width: 130, cell: (queue) => <Status value={queueStatus(queue, stats.data?.to ?? 0)} /> },
    { title: "Waiting", width: 90, right: true, cell: (queue) => <Count value={queue.waiting} /> },
    { title: "With workers", width: 128, right: true, cell: (queue) => <Count value={queue.held} /> },
    {
      title: "Longest wait",
      width: 120,
      right: true,
      cell: ({ ready, oldestMillis }) =>
        ready ? <span className="figure">{formatDuration(oldestMillis)}</span> : <span className="dim">–</span>,
    },
    { title: "Last poll", width: 160, right: true, cell: (queue) => <Ago value={queue.lastPoll} /> },
    { title: "Last worker", width: 190, cell: (queue) => <span className="mono">{workerOf(queue)}</span> },
    { title: "Actions", head: null, width: 128, right: true, cell: pauseButton },
  ];
  return (
    <Page
      title="Queues and workers"
      actions={<TextFilter name="text" label="Task type" leftSection={<IconSearch size={15} />} />}
    >
      <Panel>
        <Loaded query={stats}>
          {({ queues }) => (
            <DataTable
              rows={queues.filter(({ taskType }) => matches(taskType))}
              rowKey={({ taskType, domain }) => JSON.stringify([taskType, domain])}
              columns={columns}
              minWidth={1060}
              empty={
                <Empty icon={IconStack2} title={text ? "No queue matches" : "No queues yet"}>
                  A queue shows here while it holds tasks or is paused, and for an hour after a worker has polled it.
                </Empty>
              }
            />
          )}
        </Loaded>
      </Panel>
    </Page>
  );
}
