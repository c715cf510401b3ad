import { Button, Group, Stack, Tabs, Text } from "@mantine/core";
import { IconCheck, IconPlayerTrackNext } from "@tabler/icons-react";
import { useState } from "react";
import { type JsonObject, path, useLive } from "../api";
import { JsonView } from "../ui/Code";
import { Copyable } from "../ui/Copyable";
import { useDialog } from "../ui/dialog";
import { Facts } from "../ui/Facts";
import { formatDuration, plural } from "../ui/format";
import { messagePath, RunLink, To } from "../ui/links";
import { Act } from "../ui/role";
import { Status } from "../ui/Status";
import { Loaded } from "../ui/states";
import { Time, useNow } from "../ui/Time";
import { CompleteDialog, RerunDialog } from "./dialogs";
import { type Attempt, attemptName, FAILURES, gathers, isOpen, type Outline, phases, UNDER_WAY } from "./outline";

interface Task {
  inputData: JsonObject;
  outputData: JsonObject;
  checkpoint?: unknown;
}

interface LogLine {
  log: string;
  createdTime: number;
}

function Log({ lines }: { lines: LogLine[] | null }) {
  if (!lines) {
    return (
      <Text size="sm" c="dimmed">
        Nothing was logged.
      </Text>
    );
  }
  return (
    <div className="code log" role="log">
      {lines.map(({ log, createdTime }, index) => (
        <div key={index}>
          <span className="dim">
            <Time value={createdTime} short />
          </span>{" "}
          {log}
        </div>
      ))}
    </div>
  );
}

function Payloads({ attempt: { taskId, status }, live }: { attempt: Attempt; live: boolean }) {
  const task = useLive<Task>(path`/tasks/${taskId}`, undefined, live);
  const log = useLive<LogLine[] | null>(path`/tasks/${taskId}/log`, undefined, live);
  const [chosen, choose] = useState<string | null>(null);
  const telling = FAILURES.includes(status) && log.data ? "log" : status === "COMPLETED" ? "output" : "input";
  return (
    <Tabs value={chosen ?? telling} onChange={choose} keepMounted={false}>
      <Tabs.List mb="xs">
        <Tabs.Tab value="input">Input</Tabs.Tab>
        <Tabs.Tab value="output">Output</Tabs.Tab>
        <Tabs.Tab value="log">Logs {log.data && <span className="dim">{log.data.length}</span>}</Tabs.Tab>
        {task.data?.checkpoint !== undefined && <Tabs.Tab value="checkpoint">Checkpoint</Tabs.Tab>}
      </Tabs.List>
      <Loaded query={task}>
        {({ inputData, outputData, checkpoint }) =>
          Object.entries({ input: inputData, output: outputData, checkpoint }).map(([name, value]) => (
            <Tabs.Panel key={name} value={name}>
              <JsonView label={`The task's ${name}`} value={value} />
            </Tabs.Panel>
          ))
        }
      </Loaded>
      <Tabs.Panel value="log">
        <Loaded query={log}>{(lines) => <Log lines={lines} />}</Loaded>
      </Tabs.Panel>
    </Tabs>
  );
}

export function AttemptDetail({ run, attempt }: { run: Outline; attempt: Attempt }) {
  const { open } = useDialog();
  const [asked, setAsked] = useState(false);
  const { ref, taskId, status, workerId, subWorkflowId, messageId, reasonForIncompletion: reason } = attempt;
  const underWay = UNDER_WAY.includes(status);
  const { waited, worked } = phases(attempt, useNow(underWay));
  return (
    <Stack gap="sm" component="section" aria-label="Attempt">
      <Group gap="xs" wrap="nowrap">
        {/* A dynamic fork completes as soon as it has made its branches, which says nothing of them. */}
        {!attempt.width && <Status value={status} />}
        <Text size="sm" className="clip" flex={1}>
          <bdi>{ref}</bdi> <span className="dim">{attemptName(attempt)}</span>
          {attempt.width && ` made ${plural(attempt.width, "branch", "branches")}`}
        </Text>
        {underWay && ["WAIT", "HUMAN"].includes(attempt.taskType) && (
          <Act
            size="xs"
            variant="filled"
            icon={IconCheck}
            onClick={() => open(<CompleteDialog run={run} taskId={taskId} name={ref} />)}
          >
            Complete
          </Act>
        )}
        {!isOpen(run) && (
          <Act size="xs" icon={IconPlayerTrackNext} onClick={() => open(<RerunDialog run={run} attempt={attempt} />)}>
            Rerun from here
          </Act>
        )}
      </Group>
      {reason && <div className="reason">{reason}</div>}
      <Facts
        items={{
          "Child run": subWorkflowId && <RunLink id={subWorkflowId} />,
          Event: messageId && <To to={messagePath(messageId)}>Show in the event log</To>,
          Worker: workerId && <span className="mono">{workerId}</span>,
          Scheduled: <Time value={attempt.scheduledTime} />,
          Duration: attempt.startTime
            ? `${formatDuration(worked)}${waited > 0 ? `, after ${formatDuration(waited)} in the queue` : ""}`
            : `${formatDuration(waited)} in the queue`,
          "Task id": <Copyable text={taskId} what="task's id" />,
        }}
      />
      {gathers(attempt) && !asked ? (
        <Button
          variant="default"
          size="xs"
          onClick={() => setAsked(true)}
          title="They are gathered from every branch or pass, and can be large"
        >
          Load its input and output
        </Button>
      ) : (
        <Payloads attempt={attempt} live={underWay && !gathers(attempt)} />
      )}
    </Stack>
  );
}
