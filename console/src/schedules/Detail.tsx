import { Box, Grid, Group, Menu, Stack, Text } from "@mantine/core";
import { IconCalendarTime, IconHistory } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { useNavigate, useParams } from "react-router";
import { type Execution, listing, plainly, type SearchResult, type Stored, useApi } from "../api";
import { MoreMenu, PauseButton } from "../ui/buttons";
import { JsonView } from "../ui/Code";
import { DeleteDialog, Editing, useDialog } from "../ui/dialog";
import { Facts } from "../ui/Facts";
import { RunLink, runsPath, To } from "../ui/links";
import { Page, Panel } from "../ui/Page";
import { Pager, usePage } from "../ui/Pager";
import { Act, useMay } from "../ui/role";
import { Status } from "../ui/Status";
import { Empty, isNotFound, Loaded } from "../ui/states";
import { type Column, DataTable } from "../ui/Table";
import { Ago, Time } from "../ui/Time";
import { ScheduleDialog } from "./dialogs";
import { BackfillDialog, TriggerDialog } from "./firing";
import { SlotTime } from "./SlotTime";
import { SchedulerPause, Standing, useFires } from "./Standing";
import { cronsOf, definitionRoute, overlaps, type Schedule, scheduleRoute, useNextTimes, workflowOf } from "./schedule";
import { t } from "./text";

function Controls({ schedule }: { schedule: Schedule }) {
  const { name, paused } = schedule;
  const route = scheduleRoute(name);
  const { open } = useDialog();
  const navigate = useNavigate();
  const operator = useMay("operator");
  const fresh = (dialog: (stored: Stored<Schedule>) => ReactNode) =>
    open(<Editing route={definitionRoute(name)}>{dialog}</Editing>);
  const trigger = () => fresh(({ value }) => <TriggerDialog schedule={value} />);
  const remove = () =>
    open(
      <DeleteDialog what={name} route={route} onSuccess={() => navigate("/schedules")}>
        {t("The runs that it has started go on.")}
      </DeleteDialog>,
    );
  return (
    <>
      <PauseButton route={route} name={name} paused={paused} />
      <Act icon={IconHistory} onClick={() => open(<BackfillDialog name={name} />)}>
        {t("Backfill")}
      </Act>
      <Act variant="filled" onClick={trigger}>
        {t("Run now")}
      </Act>
      <MoreMenu label={t("More")} size="input-sm">
        <Menu.Item disabled={!operator} onClick={() => fresh((stored) => <ScheduleDialog stored={stored} />)}>
          {t("Edit")}
        </Menu.Item>
        <Menu.Item disabled={!operator} color="red" onClick={remove}>
          {t("Delete")}
        </Menu.Item>
      </MoreMenu>
    </>
  );
}

const columns: Column<Execution>[] = [
  { title: t("State"), width: 124, cell: ({ state }) => <Status value={state} /> },
  { title: t("Due"), width: 250, cell: ({ scheduledTime, zoneId }) => <SlotTime time={scheduledTime} zone={zoneId} /> },
  { title: t("Fired, your time"), width: 160, cell: ({ executionTime }) => <Time value={executionTime} /> },
  {
    title: t("Run"),
    cell: ({ workflowId, reason }) =>
      workflowId ? (
        <RunLink id={workflowId} />
      ) : (
        <Text inherit c="dimmed" className="wrap" style={{ whiteSpace: "normal" }}>
          {plainly(reason ?? "")}
        </Text>
      ),
  },
];

function History({ name }: { name: string }) {
  const history = useApi<SearchResult<Execution>>(
    "/scheduler/search/executions",
    { query: `scheduleName=${JSON.stringify(name)}`, ...usePage() },
    listing,
  );
  const empty = <Empty icon={IconCalendarTime} title={t("It has not fired yet")} />;
  return (
    <Loaded query={history}>
      {({ results, totalHits }) => (
        <>
          <DataTable rows={results} rowKey={({ executionId }) => executionId} columns={columns} empty={empty} minWidth={700} />
          <Pager total={totalHits} />
        </>
      )}
    </Loaded>
  );
}

function NextTimes({ schedule }: { schedule: Schedule }) {
  return (
    <Panel title={useFires(schedule) ? t("Next times") : t("Next times, if resumed")}>
      <Loaded query={useNextTimes(schedule)}>
        {(times) => (
          <Stack gap={6} p="md" fz="sm">
            {times.length === 0 && t("It has no more.")}
            {times.map(({ time, zone }) => (
              <Group key={time} justify="space-between" align="baseline" gap="0 12px">
                <SlotTime time={time} zone={zone} />
                <span className="dim">
                  <Ago value={time} />
                </span>
              </Group>
            ))}
          </Stack>
        )}
      </Loaded>
    </Panel>
  );
}

const bound = (schedule: Schedule, time?: number) =>
  time && <SlotTime time={time} zone={cronsOf(schedule)[0]?.zoneId ?? "UTC"} />;

const crumbs = [{ label: t("Schedules"), to: "/schedules" }];

export function Detail() {
  const { name = "" } = useParams();
  const query = useApi<Schedule>(definitionRoute(name), undefined, { refetchInterval: listing.refetchInterval });
  const data = isNotFound(query.error) ? undefined : query.data;
  return (
    <Page
      title={name}
      crumbs={crumbs}
      description={data?.description}
      badge={data && <Standing schedule={data} size="lg" />}
      actions={data && <Controls schedule={data} />}
    >
      <SchedulerPause />
      <Loaded query={query}>
        {(schedule) => (
          <Grid>
            <Grid.Col span={{ base: 12, md: 8 }}>
              <Panel title={t("History")}>
                <History name={name} />
              </Panel>
            </Grid.Col>
            <Grid.Col span={{ base: 12, md: 4 }}>
              <Stack>
                <NextTimes schedule={schedule} />
                <Panel title={t("Settings")}>
                  <Stack p="md" gap="sm">
                    <Facts
                      items={{
                        [t("Workflow")]: <To to={runsPath({ workflow: workflowOf(schedule) })}>{workflowOf(schedule)}</To>,
                        [t("Version")]: schedule.startWorkflowRequest?.version,
                        [t("Cron")]: cronsOf(schedule).map(({ cronExpression, zoneId }) => (
                          <Box key={`${cronExpression} ${zoneId}`}>
                            <span className="mono">{cronExpression}</span> · {zoneId}
                          </Box>
                        )),
                        [t("On overlap")]: overlaps.find(({ value }) => value === (schedule.overlapPolicy ?? "ALLOW"))?.label,
                        [t("Begins")]: bound(schedule, schedule.scheduleStartTime),
                        [t("Ends")]: bound(schedule, schedule.scheduleEndTime),
                        [t("Paused for")]: schedule.pausedReason,
                      }}
                    />
                    <JsonView label={t("Input")} value={schedule.startWorkflowRequest?.input ?? {}} />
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
