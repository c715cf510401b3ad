import { Text } from "@mantine/core";
import { IconSearch, IconStack2 } from "@tabler/icons-react";
import { listing, path, type Queue, type Stats, useApi } from "../api";
import { PauseButton } from "../ui/buttons";
import { TextFilter, useUrlState } from "../ui/filters";
import { formatDuration } from "../ui/format";
import { runsPath, To } from "../ui/links";
import { Page, Panel } from "../ui/Page";
import { Status } from "../ui/Status";
import { matcher } from "../ui/search";
import { Empty, Loaded } from "../ui/states";
import { type Column, Count, DataTable, Under } from "../ui/Table";
import { Ago } from "../ui/Time";
import { t } from "./text";

interface Poll {
  queueName: string;
  domain?: string;
  workerId?: string;
}

function pauseButton({ taskType, paused }: Queue) {
  const done = paused
    ? t("Resumed {{taskType}}.", { taskType })
    : t("Paused {{taskType}} in every domain. Workers keep the tasks that they hold.", { taskType });
  return <PauseButton size="xs" route={path`/tasks/queue/${taskType}`} name={taskType} paused={paused} done={done} />;
}

function waitingRuns({ taskType, domain, waiting }: Queue) {
  if (waiting === 0) return <Count value={0} />;
  return (
    <To to={runsPath({ queue: taskType, domain })} title={t("Show the runs that wait")}>
      <Count value={waiting} />
    </To>
  );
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
      title: t("Task type"),
      cell: ({ taskType, domain }) => (
        <>
          <Text inherit fw={550} className="clip">
            {taskType}
          </Text>
          <Under>{domain && t("in the domain {{domain}}", { domain })}</Under>
        </>
      ),
    },
    { title: t("Status"), width: 130, cell: (queue) => <Status value={queue.state} /> },
    { title: t("Waiting"), width: 80, right: true, cell: waitingRuns },
    { title: t("With workers"), width: 118, right: true, cell: (queue) => <Count value={queue.held} /> },
    {
      title: t("Longest wait"),
      width: 120,
      right: true,
      cell: ({ ready, oldestMillis }) =>
        ready ? <span className="figure">{formatDuration(oldestMillis)}</span> : <span className="dim">–</span>,
    },
    { title: t("Last poll"), width: 130, right: true, cell: (queue) => <Ago value={queue.lastPoll} /> },
    { title: t("Last worker"), width: 150, cell: (queue) => <span className="mono">{workerOf(queue)}</span> },
    { title: t("Actions"), head: null, width: 128, right: true, cell: pauseButton },
  ];
  return (
    <Page title={t("Queues")} actions={<TextFilter name="text" label={t("Task type")} leftSection={<IconSearch size={15} />} />}>
      <Panel>
        <Loaded query={stats}>
          {({ queues }) => (
            <DataTable
              rows={queues.filter(({ taskType }) => matches(taskType))}
              rowKey={({ taskType, domain }) => JSON.stringify([taskType, domain])}
              columns={columns}
              minWidth={1000}
              empty={
                <Empty icon={IconStack2} title={text ? t("No queue matches") : t("No queues yet")}>
                  {t("A queue shows here while it holds tasks or is paused, and for an hour after a worker has polled it.")}
                </Empty>
              }
            />
          )}
        </Loaded>
      </Panel>
    </Page>
  );
}
