import { Anchor, Button, Group, Stack, Tabs, Text } from "@mantine/core";
import { IconCheck, IconPlayerTrackNext } from "@tabler/icons-react";
import { useState } from "react";
import { path, type Schema, useLive } from "../api";
import { Copyable } from "../ui/Copyable";
import { useDialog } from "../ui/dialog";
import { Facts } from "../ui/Facts";
import { useUrlState } from "../ui/filters";
import { formatDuration } from "../ui/format";
import { messagePath, RunLink, To } from "../ui/links";
import { Act } from "../ui/role";
import { Status } from "../ui/Status";
import { Loaded } from "../ui/states";
import { Ago, Time, useNow } from "../ui/Time";
import { converses } from "./Conversation";
import { CompleteDialog, RerunDialog } from "./dialogs";
import { PayloadView } from "./Files";
import { Media } from "./Media";
import { type Attempt, attemptName, FAILURES, gathers, isOpen, type Outline, phases, UNDER_WAY } from "./outline";
import { t, tn } from "./text";
import { undoObstacle } from "./undoing";

type LogLine = Schema["TaskExecLog"];

const payloadLabels = { input: t("The task's input"), output: t("The task's output"), checkpoint: t("The task's checkpoint") };

function Log({ lines }: { lines: LogLine[] | null }) {
  if (!lines) {
    return (
      <Text size="sm" c="dimmed">
        {t("Nothing was logged.")}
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
  const task = useLive<Schema["Task"]>(path`/tasks/${taskId}`, undefined, live);
  const log = useLive<LogLine[] | null>(path`/tasks/${taskId}/log`, undefined, live);
  const [chosen, choose] = useState<string | null>(null);
  const telling = FAILURES.includes(status) && log.data ? "log" : status === "COMPLETED" ? "output" : "input";
  return (
    <Tabs value={chosen ?? telling} onChange={choose} keepMounted={false}>
      <Tabs.List mb="xs">
        <Tabs.Tab value="input">{t("Input")}</Tabs.Tab>
        <Tabs.Tab value="output">{t("Output")}</Tabs.Tab>
        <Tabs.Tab value="log">
          {t("Logs")} {log.data && <span className="dim">{log.data.length}</span>}
        </Tabs.Tab>
        {task.data?.checkpoint !== undefined && <Tabs.Tab value="checkpoint">{t("Checkpoint")}</Tabs.Tab>}
      </Tabs.List>
      <Loaded query={task}>
        {({ inputData, outputData, checkpoint }) =>
          Object.entries({ input: inputData, output: outputData, checkpoint }).map(([name, value]) => (
            <Tabs.Panel key={name} value={name}>
              {name === "output" && task.data && <Media task={task.data} />}
              <PayloadView label={payloadLabels[name as keyof typeof payloadLabels]} value={value} />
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

function durationOf(attempt: Attempt, now: number): string {
  const { waited, worked } = phases(attempt, now);
  const spans = { waited: formatDuration(waited), worked: formatDuration(worked) };
  if (!attempt.startTime) return t("{{waited}} in the queue", spans);
  return waited > 0 ? t("{{worked}}, after {{waited}} in the queue", spans) : spans.worked;
}

export function AttemptDetail({ run, attempt }: { run: Outline; attempt: Attempt }) {
  const { open } = useDialog();
  const url = useUrlState();
  const [asked, setAsked] = useState(false);
  const { ref, taskId, status, workerId, subWorkflowId, messageId, reasonForIncompletion: reason } = attempt;
  const underWay = UNDER_WAY.includes(status);
  // A retry keeps the reason of the attempt before it until it has a result of its own.
  const inherited = underWay && attempt.retryCount > 0;
  const now = useNow(underWay);
  return (
    <Stack gap="sm" component="section" aria-label={t("Attempt")}>
      <Group gap="xs" wrap="nowrap">
        {/* A dynamic fork completes as soon as it has made its branches, which says nothing of them. */}
        {!attempt.width && <Status value={status} />}
        {attempt.undone && <Status value="UNDONE" />}
        <Text size="sm" className="clip" flex={1}>
          <bdi>{ref}</bdi> <span className="dim">{attemptName(attempt)}</span>
          {attempt.width && ` ${tn(attempt.width, "made {{count}} branch", "made {{count}} branches")}`}
        </Text>
        {underWay && ["WAIT", "HUMAN"].includes(attempt.taskType) && (
          <Act size="xs" variant="filled" icon={IconCheck} onClick={() => open(<CompleteDialog taskId={taskId} />)}>
            {t("Complete")}
          </Act>
        )}
        {!isOpen(run) && !attempt.undoes && (
          <Act
            size="xs"
            barred={undoObstacle(run)}
            icon={IconPlayerTrackNext}
            onClick={() => open(<RerunDialog taskId={taskId} />)}
          >
            {t("Rerun from here")}
          </Act>
        )}
      </Group>
      {reason && (
        <div className="reason" data-past={attempt.retried || inherited || undefined}>
          {inherited ? t("The attempt before this one failed: {{reason}}", { reason }) : reason}
        </div>
      )}
      {attempt.retried && (
        <Text size="xs" c="dimmed">
          {t("A later attempt has replaced this one.")}
        </Text>
      )}
      <Facts
        items={{
          [t("Child run")]: subWorkflowId && <RunLink id={subWorkflowId} namespace={attempt.subWorkflowNamespace} />,
          [t("Event")]: messageId && <To to={messagePath(messageId)}>{t("Show in the event log")}</To>,
          [t("Conversation")]: converses(attempt) && (
            <Anchor component="button" inherit onClick={() => url.set({ tab: "conversation", chatTask: taskId })}>
              {t("Show what this attempt sent")}
            </Anchor>
          ),
          [t("Answered by")]: attempt.completedBy,
          [t("Worker")]: workerId && <span className="mono">{workerId}</span>,
          [t("Scheduled")]: <Time value={attempt.scheduledTime} />,
          [t("Delay ends")]: attempt.delayedUntil && <Ago value={attempt.delayedUntil} />,
          [t("Duration")]: durationOf(attempt, now),
          [t("Task id")]: <Copyable text={taskId} what={t("task's id")} />,
        }}
      />
      {gathers(attempt) && !asked ? (
        <Button
          variant="default"
          size="xs"
          onClick={() => setAsked(true)}
          title={t("They are gathered from every branch or pass, and can be large")}
        >
          {t("Load its input and output")}
        </Button>
      ) : (
        <Payloads attempt={attempt} live={underWay && !gathers(attempt)} />
      )}
    </Stack>
  );
}
