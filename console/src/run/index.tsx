import { workflowLink } from "../definitions/links";
import "./run.css";
import { Group, Tabs } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useParams } from "react-router";
import { api, path, usePace } from "../api";
import { Copyable } from "../ui/Copyable";
import { useUrlState } from "../ui/filters";
import { Labels, messagePath, RunLink, runsPath, To } from "../ui/links";
import { Page, Panel } from "../ui/Page";
import { Status } from "../ui/Status";
import { Loaded } from "../ui/states";
import { Elapsed, Time } from "../ui/Time";
import { Controls } from "./Controls";
import { Data } from "./Data";
import { Diagnosis } from "./Diagnosis";
import { Graph } from "./Graph";
import { Inspector } from "./Inspector";
import { Messages } from "./Messages";
import { culpritOf, isOpen, type Outline, type RunSkill } from "./outline";
import { Skills } from "./Skills";
import { useSelection } from "./selection";
import { Timeline } from "./Timeline";

const crumbs = [{ label: "Runs", to: "/runs" }];

/** Someone else may reopen a run that has ended, but seldom does. */
const ENDED_SLOWDOWN = 10;

function Origin({ run }: { run: Outline }) {
  const { workflowId, correlationId, parentWorkflowId, schedule, event, messageId } = run;
  return (
    <Group gap="2px 16px" mt={2}>
      <Copyable text={workflowId} what="run's id" />
      <To to={workflowLink(run.workflowName, run.workflowVersion)} title="Open the definition">
        Version {run.workflowVersion}
      </To>
      <span>
        <Time value={run.startTime} /> · <Elapsed from={run.startTime} to={run.endTime} />
      </span>
      {correlationId && (
        <span className="clip">
          Correlation id <To to={runsPath({ correlationId })}>{correlationId}</To>
        </span>
      )}
      {parentWorkflowId && (
        <span>
          Child of <RunLink id={parentWorkflowId} />
        </span>
      )}
      {schedule && (
        <span>
          Started by the schedule <To to={path`/schedules/${schedule}`}>{schedule}</To>
        </span>
      )}
      {event && <span>Started by the event {messageId ? <To to={messagePath(messageId)}>{event}</To> : event}</span>}
      {run.steps.some(({ newest }) => newest.subWorkflowId) && (
        <To to={runsPath({ query: `parentWorkflowId = ${workflowId}` })}>Child runs</To>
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
  const step = selection.touched ? selection.step : (culpritOf(run)?.ref ?? "");
  return (
    <Page
      fill
      title={run.workflowName}
      crumbs={crumbs}
      badge={<Status value={run.status} size="lg" />}
      description={<Origin run={run} />}
      actions={<Controls run={run} />}
    >
      <Diagnosis run={run} />
      <div className="run-body">
        <Tabs
          className="panel run-tabs"
          keepMounted={false}
          value={url.get("tab") || "graph"}
          onChange={(tab) => url.set({ tab })}
        >
          <Tabs.List className="panel-tabs">
            <Tabs.Tab value="graph">Graph</Tabs.Tab>
            <Tabs.Tab value="timeline">Timeline</Tabs.Tab>
            <Tabs.Tab value="data">Input and output</Tabs.Tab>
            <Tabs.Tab value="messages">Events and callbacks</Tabs.Tab>
            <Tabs.Tab value="skills">Skills {skills.length > 0 && <span className="dim">{skills.length}</span>}</Tabs.Tab>
          </Tabs.List>
          <Tabs.Panel value="graph">
            <Graph run={run} skills={skills} selected={step} />
          </Tabs.Panel>
          <Tabs.Panel value="timeline">
            <Timeline run={run} />
          </Tabs.Panel>
          <Tabs.Panel value="data">
            <Data run={run} />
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
  const pace = usePace();
  const query = useQuery({
    queryKey: ["run", id],
    queryFn: ({ signal }) =>
      pace.timed(() =>
        Promise.all([
          api.get<Outline>(path`/workflow/${id}/outline`, {}, signal),
          api.get<RunSkill[]>(path`/workflow/${id}/skills`, {}, signal),
        ]),
      ),
    refetchInterval: ({ state: { data } }) => (data ? pace.interval() * (isOpen(data[0]) ? 1 : ENDED_SLOWDOWN) : false),
  });
  if (query.data) return <Run key={id} run={query.data[0]} skills={query.data[1]} />;
  return (
    <Page title="Run" crumbs={crumbs}>
      <Panel>
        <Loaded query={query}>{() => null}</Loaded>
      </Panel>
    </Page>
  );
}
