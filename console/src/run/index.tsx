import { workflowLink } from "../definitions/links";
import "./run.css";
import { Group, Tabs } from "@mantine/core";
import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { useParams } from "react-router";
import { api, path } from "../api";
import { Compensation } from "../ui/Compensation";
import { Copyable } from "../ui/Copyable";
import { useUrlState } from "../ui/filters";
import { Labels, messagePath, RunLink, runsPath, To } from "../ui/links";
import { Page, Panel } from "../ui/Page";
import { Status } from "../ui/Status";
import { isNotFound, Loaded } from "../ui/states";
import { Elapsed, Time } from "../ui/Time";
import { Controls } from "./Controls";
import { Conversation, chatsOf } from "./Conversation";
import { Data } from "./Data";
import { Diagnosis, FailedUndoings } from "./Diagnosis";
import { Files } from "./Files";
import { Graph } from "./Graph";
import { Inspector } from "./Inspector";
import { ofRun, useFollow } from "./live";
import { Messages } from "./Messages";
import { culpritOf, isOpen, type Outline, type RunSkill } from "./outline";
import { Skills } from "./Skills";
import { useSelection } from "./selection";
import { Timeline } from "./Timeline";
import { TokenCount } from "./TokenCount";
import { rich, t } from "./text";

const crumbs = [{ label: t("Runs"), to: "/runs" }];

/** Reads logs and the like again when a run has ended or been reopened, since those of an ended run are not polled. */
function useRefreshOnReopening(run: Outline) {
  const client = useQueryClient();
  const stamp = isOpen(run) ? 0 : run.updateTime;
  const seen = useRef(stamp);
  useEffect(() => {
    if (seen.current !== stamp) void client.invalidateQueries({ predicate: ({ meta }) => !meta?.ofRun });
    seen.current = stamp;
  }, [stamp, client]);
}

import { partitionPath } from "../partitions/links";

function Origin({ run }: { run: Outline }) {
  const { workflowId, correlationId, parentWorkflowId, schedule, event, messageId } = run;
  return (
    <Group gap="2px 16px" mt={2}>
      <Copyable text={workflowId} what={t("run's id")} />
      <To to={workflowLink(run.workflowName, run.workflowVersion)} title={t("Open the definition")}>
        {t("Version {{version}}", { version: run.workflowVersion })}
      </To>
      <span>
        <Time value={run.startTime} /> · <Elapsed from={run.startTime} to={run.endTime} />
      </span>
      {run.tokenUsage && <TokenCount usage={run.tokenUsage} budget={run.workflowDefinition.maxTokens} />}
      {run.partition && (
        <span className="clip">
          {t("Partition")}{" "}
          <To to={parentWorkflowId ? runsPath({ partition: run.partition }) : partitionPath(run.workflowName, run.partition)}>
            {run.partition}
          </To>
        </span>
      )}
      {correlationId && (
        <span className="clip">
          {t("Correlation id")} <To to={runsPath({ correlationId })}>{correlationId}</To>
        </span>
      )}
      {parentWorkflowId && (
        <span>{rich("Child of {{run}}", { run: <RunLink id={parentWorkflowId} namespace={run.parentNamespace} /> })}</span>
      )}
      {schedule && (
        <span>{rich("Started by the schedule {{name}}", { name: <To to={path`/schedules/${schedule}`}>{schedule}</To> })}</span>
      )}
      {event && (
        <span>
          {rich("Started by the event {{name}}", { name: messageId ? <To to={messagePath(messageId)}>{event}</To> : event })}
        </span>
      )}
      {run.steps.some(({ newest }) => newest.subWorkflowId && !newest.subWorkflowNamespace) && (
        <To to={runsPath({ query: `parentWorkflowId = ${workflowId}` })}>{t("Child runs")}</To>
      )}
      {run.labels && (
        <span>
          <Labels labels={run.labels} />
        </span>
      )}
    </Group>
  );
}

function Run({ run, skills }: { run: Outline; skills: RunSkill[] }) {
  const url = useUrlState();
  const selection = useSelection();
  useRefreshOnReopening(run);
  const step = selection.touched ? selection.step : (culpritOf(run)?.ref ?? "");
  const talks = chatsOf(run).length > 0 || url.get("chatTask") !== "";
  return (
    <Page
      fill
      title={run.workflowName}
      crumbs={crumbs}
      badge={
        <>
          <Status value={run.status} size="lg" />
          <Compensation value={run.compensation} size="lg" />
        </>
      }
      description={<Origin run={run} />}
      actions={<Controls run={run} skills={skills} />}
    >
      <Diagnosis run={run} />
      <FailedUndoings run={run} />
      <div className="run-body">
        <Tabs
          className="panel run-tabs"
          keepMounted={false}
          value={url.get("tab") || "graph"}
          onChange={(tab) => url.set({ tab })}
        >
          <Tabs.List className="panel-tabs">
            <Tabs.Tab value="graph">{t("Graph")}</Tabs.Tab>
            <Tabs.Tab value="timeline">{t("Timeline")}</Tabs.Tab>
            {talks && <Tabs.Tab value="conversation">{t("Conversation")}</Tabs.Tab>}
            <Tabs.Tab value="data">{t("Input and output")}</Tabs.Tab>
            <Tabs.Tab value="files">{t("Files")}</Tabs.Tab>
            <Tabs.Tab value="messages">{t("Events and callbacks")}</Tabs.Tab>
            <Tabs.Tab value="skills">
              {t("Skills")} {skills.length > 0 && <span className="dim">{skills.length}</span>}
            </Tabs.Tab>
          </Tabs.List>
          <Tabs.Panel value="graph">
            <Graph run={run} skills={skills} selected={step} />
          </Tabs.Panel>
          <Tabs.Panel value="timeline">
            <Timeline run={run} />
          </Tabs.Panel>
          <Tabs.Panel value="conversation">{talks && <Conversation run={run} />}</Tabs.Panel>
          <Tabs.Panel value="data">
            <Data run={run} />
          </Tabs.Panel>
          <Tabs.Panel value="files">
            <Files run={run} />
          </Tabs.Panel>
          <Tabs.Panel value="messages">
            <Messages run={run} />
          </Tabs.Panel>
          <Tabs.Panel value="skills">
            <Skills run={run} skills={skills} />
          </Tabs.Panel>
        </Tabs>
        {step && <Inspector key={step} run={run} skills={skills} stepRef={step} />}
      </div>
    </Page>
  );
}

export default function RunScreen() {
  const { id = "" } = useParams();
  useFollow(id);
  const query = useQuery({
    queryKey: ["run", id],
    queryFn: ({ signal }) =>
      Promise.all([
        api.get<Outline>(path`/workflow/${id}/outline`, {}, signal),
        api.get<RunSkill[]>(path`/workflow/${id}/skills`, {}, signal),
      ]),
    meta: ofRun,
  });
  if (query.data && !isNotFound(query.error)) return <Run key={id} run={query.data[0]} skills={query.data[1]} />;
  return (
    <Page title={t("Run")} crumbs={crumbs}>
      <Panel>
        <Loaded query={query}>{() => null}</Loaded>
      </Panel>
    </Page>
  );
}
