import { IconCalendarTime, IconPlus } from "@tabler/icons-react";
import { Route, Routes } from "react-router";
import { listing, path, useApi } from "../api";
import { PauseButton } from "../ui/buttons";
import { useDialog } from "../ui/dialog";
import { runsPath, To } from "../ui/links";
import { Page, Panel } from "../ui/Page";
import { Act } from "../ui/role";
import { Empty, Loaded } from "../ui/states";
import { type Column, DataTable, Under } from "../ui/Table";
import { Ago } from "../ui/Time";
import { Detail } from "./Detail";
import { ScheduleDialog } from "./dialogs";
import { SlotTime } from "./SlotTime";
import { SchedulerPause, Standing, useFires } from "./Standing";
import { cronsOf, type Schedule, scheduleRoute, workflowOf } from "./schedule";
import { t } from "./text";

function Next({ schedule }: { schedule: Schedule }) {
  const time = schedule.nextRunTime;
  if (!useFires(schedule) || !time) return <span className="dim">–</span>;
  return (
    <>
      <SlotTime time={time} zone={cronsOf(schedule)[0]?.zoneId ?? "UTC"} />
      <Under>
        <Ago value={time} />
      </Under>
    </>
  );
}

const columns: Column<Schedule>[] = [
  { title: t("Status"), width: 160, cell: (schedule) => <Standing schedule={schedule} /> },
  {
    title: t("Name"),
    cell: ({ name, description, pausedReason }) => (
      <>
        <To to={path`/schedules/${name}`} c="inherit" fw={550}>
          {name}
        </To>
        <Under>{pausedReason ?? description}</Under>
      </>
    ),
  },
  {
    title: t("Workflow"),
    width: 150,
    cell: (schedule) => <To to={runsPath({ workflow: workflowOf(schedule) })}>{workflowOf(schedule)}</To>,
  },
  {
    title: t("Cron"),
    width: 160,
    cell: (schedule) =>
      cronsOf(schedule).map(({ cronExpression, zoneId }) => (
        <div key={`${cronExpression} ${zoneId}`}>
          <span className="mono">{cronExpression}</span>
          <Under>{zoneId}</Under>
        </div>
      )),
  },
  {
    title: t("Next"),
    width: 250,
    cell: (schedule) => <Next schedule={schedule} />,
  },
  {
    title: t("Actions"),
    head: null,
    width: 128,
    right: true,
    cell: ({ name, paused }) => <PauseButton size="xs" route={scheduleRoute(name)} name={name} paused={paused} />,
  },
];

function List() {
  const { open } = useDialog();
  const schedules = useApi<Schedule[]>("/scheduler/schedules", undefined, listing);
  const create = (
    <Act variant="filled" icon={IconPlus} onClick={() => open(<ScheduleDialog />)}>
      {t("New schedule")}
    </Act>
  );
  const empty = (
    <Empty icon={IconCalendarTime} title={t("No schedules yet")}>
      {t("A schedule starts a workflow at the times of a cron expression, in any time zone.")}
    </Empty>
  );
  return (
    <Page title={t("Schedules")} actions={create}>
      <SchedulerPause />
      <Panel>
        <Loaded query={schedules}>
          {(rows) => <DataTable rows={rows} rowKey={({ name }) => name} columns={columns} empty={empty} minWidth={1000} />}
        </Loaded>
      </Panel>
    </Page>
  );
}

export default function Schedules() {
  return (
    <Routes>
      <Route index Component={List} />
      <Route path=":name" Component={Detail} />
    </Routes>
  );
}
