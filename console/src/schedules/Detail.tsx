import { Box, Grid, Group, Menu, Stack, Text } from "@mantine/core";
import { IconCalendarTime, IconHistory } from "@tabler/icons-react";
import { useNavigate, useParams } from "react-router";
import { api, type Execution, listing, type SearchResult, useApi } from "../api";
import { MoreMenu, PauseButton } from "../ui/buttons";
import { JsonView } from "../ui/Code";
import { DeleteDialog, FormDialog, useDialog } from "../ui/dialog";
import { Facts } from "../ui/Facts";
import { humanize } from "../ui/format";
import { RunLink, runsPath, To } from "../ui/links";
import { Page, Panel } from "../ui/Page";
import { Pager, usePage } from "../ui/Pager";
import { Act, useMay } from "../ui/role";
import { Status } from "../ui/Status";
import { Empty, Loaded } from "../ui/states";
import { type Column, DataTable } from "../ui/Table";
import { Ago, Time } from "../ui/Time";
import { BackfillDialog, ScheduleDialog } from "./dialogs";
import { cronsOf, overlaps, type Schedule, scheduleRoute, useNextTimes } from "./schedule";

function Controls({ schedule }: { schedule: Schedule }) {
  const { name, paused } = schedule;
  const route = scheduleRoute(name);
  const { open } = useDialog();
  const navigate = useNavigate();
  const operator = useMay("operator");
  const trigger = () =>
    open(
      <FormDialog
        title={`Run ${name} now?`}
        verb="Run now"
        submit={() => api.post<Execution>(`${route}/trigger`)}
        done={({ state, reason }) => (state === "EXECUTED" ? "Started a run." : `${humanize(state)}. ${reason ?? ""}`)}
      >
        <Text size="sm">This starts {schedule.startWorkflowRequest.name} once more. The usual times stay as they are.</Text>
      </FormDialog>,
    );
  const remove = () =>
    open(
      <DeleteDialog what={name} route={route} onSuccess={() => navigate("/schedules")}>
        The runs that it has started go on.
      </DeleteDialog>,
    );
  return (
    <>
      <PauseButton route={route} name={name} paused={paused} />
      <Act icon={IconHistory} onClick={() => open(<BackfillDialog name={name} />)}>
        Backfill
      </Act>
      <Act variant="filled" onClick={trigger}>
        Run now
      </Act>
      <MoreMenu label="More" size="input-sm">
        <Menu.Item disabled={!operator} onClick={() => open(<ScheduleDialog schedule={schedule} />)}>
          Edit
        </Menu.Item>
        <Menu.Item disabled={!operator} color="red" onClick={remove}>
          Delete
        </Menu.Item>
      </MoreMenu>
    </>
  );
}

const columns: Column<Execution>[] = [
  { title: "State", width: 124, cell: ({ state }) => <Status value={state} /> },
  { title: "Due", width: 170, cell: ({ scheduledTime }) => <Time value={scheduledTime} /> },
  { title: "Fired", width: 170, cell: ({ executionTime }) => <Time value={executionTime} /> },
  {
    title: "Run",
    cell: ({ workflowId, reason }) =>
      workflowId ? (
        <RunLink id={workflowId} />
      ) : (
        <span className="dim" title={reason}>
          {reason}
        </span>
      ),
  },
];

function History({ name }: { name: string }) {
  const history = useApi<SearchResult<Execution>>(
    "/scheduler/search/executions",
    { query: `scheduleName=${JSON.stringify(name)}`, ...usePage() },
    listing,
  );
  const empty = <Empty icon={IconCalendarTime} title="It has not fired yet" />;
  return (
    <Loaded query={history}>
      {({ results, totalHits }) => (
        <>
          <DataTable rows={results} rowKey={({ executionId }) => executionId} columns={columns} empty={empty} minWidth={600} />
          <Pager total={totalHits} />
        </>
      )}
    </Loaded>
  );
}

function NextTimes({ schedule }: { schedule: Schedule }) {
  return (
    <Loaded query={useNextTimes(schedule)}>
      {(times) => (
        <Stack gap={6} p="md" fz="sm">
          {times.length === 0 && "It has no more."}
          {times.map((time) => (
            <Group key={time} justify="space-between">
              <Time value={time} />
              <span className="dim">
                <Ago value={time} />
              </span>
            </Group>
          ))}
        </Stack>
      )}
    </Loaded>
  );
}

const crumbs = [{ label: "Schedules", to: "/schedules" }];

export function Detail() {
  const { name = "" } = useParams();
  const query = useApi<Schedule>(scheduleRoute(name), undefined, { refetchInterval: listing.refetchInterval });
  const { data } = query;
  return (
    <Page
      title={name}
      crumbs={crumbs}
      description={data?.description}
      badge={data && <Status value={data.paused ? "PAUSED" : "ACTIVE"} size="lg" />}
      actions={data && <Controls schedule={data} />}
    >
      <Loaded query={query}>
        {(schedule) => (
          <Grid>
            <Grid.Col span={{ base: 12, md: 8 }}>
              <Panel title="History">
                <History name={name} />
              </Panel>
            </Grid.Col>
            <Grid.Col span={{ base: 12, md: 4 }}>
              <Stack>
                <Panel title={schedule.paused ? "Next times, if resumed" : "Next times"}>
                  <NextTimes schedule={schedule} />
                </Panel>
                <Panel title="Settings">
                  <Stack p="md" gap="sm">
                    <Facts
                      items={{
                        Workflow: (
                          <To to={runsPath({ workflow: schedule.startWorkflowRequest.name })}>
                            {schedule.startWorkflowRequest.name}
                          </To>
                        ),
                        Cron: cronsOf(schedule).map(({ cronExpression, zoneId }) => (
                          <Box key={cronExpression + zoneId}>
                            <span className="mono">{cronExpression}</span> in {zoneId}
                          </Box>
                        )),
                        "On overlap": overlaps.find(({ value }) => value === (schedule.overlapPolicy ?? "ALLOW"))?.label,
                        Begins: schedule.scheduleStartTime && <Time value={schedule.scheduleStartTime} />,
                        Ends: schedule.scheduleEndTime && <Time value={schedule.scheduleEndTime} />,
                        "Paused for": schedule.pausedReason,
                      }}
                    />
                    <JsonView label="Input" value={schedule.startWorkflowRequest.input ?? {}} />
                  </Stack>
                </Panel>
              </Stack>
            </Grid.Col>
          </Grid>
        )}
      </Loaded>
    </Page>
  );
}
