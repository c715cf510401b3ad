import { IconCalendarTime, IconPlus } from "@tabler/icons-react";
import { Route, Routes } from "react-router";
import { listing, path, useApi } from "../api";
import { PauseButton } from "../ui/buttons";
import { useDialog } from "../ui/dialog";
import { runsPath, To } from "../ui/links";
import { Page, Panel } from "../ui/Page";
import { Act } from "../ui/role";
import { Status } from "../ui/Status";
import { Empty, Loaded } from "../ui/states";
import { type Column, DataTable, Under } from "../ui/Table";
import { Ago, Time } from "../ui/Time";
import { Detail } from "./Detail";
import { ScheduleDialog } from "./dialogs";
import { cronsOf, type Schedule, scheduleRoute } from "./schedule";

const columns: Column<Schedule>[] = [
  { title: "Status", width: 112, cell: ({ paused }) => <Status value={paused ? "PAUSED" : "ACTIVE"} /> },
  {
    title: "Name",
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
    title: "Workflow",
    width: 180,
    cell: ({ startWorkflowRequest: { name } }) => <To to={runsPath({ workflow: name })}>{name}</To>,
  },
  {
    title: "Cron",
    width: 190,
    cell: (schedule) =>
      cronsOf(schedule).map(({ cronExpression, zoneId }) => (
        <div key={cronExpression + zoneId}>
          <span className="mono">{cronExpression}</span>
          <Under>{zoneId}</Under>
        </div>
      )),
  },
  {
    title: "Next",
    width: 170,
    cell: ({ paused, nextRunTime }) =>
      paused || !nextRunTime ? (
        <span className="dim">–</span>
      ) : (
        <>
          <Time value={nextRunTime} />
          <Under>
            <Ago value={nextRunTime} />
          </Under>
        </>
      ),
  },
  {
    title: "Actions",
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
      New schedule
    </Act>
  );
  const empty = (
    <Empty icon={IconCalendarTime} title="No schedules yet">
      A schedule starts a workflow at the times of a cron expression, in any time zone.
    </Empty>
  );
  return (
    <Page title="Schedules" actions={create}>
      <Panel>
        <Loaded query={schedules}>
          {(rows) => <DataTable rows={rows} rowKey={({ name }) => name} columns={columns} empty={empty} minWidth={980} />}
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
