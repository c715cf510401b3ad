import { Group, Menu, Switch } from "@mantine/core";
import { IconBolt } from "@tabler/icons-react";
import { api, listing, path, queryString, useAction, useApi } from "../api";
import { MoreMenu } from "../ui/buttons";
import { DeleteDialog, useDialog } from "../ui/dialog";
import { humanize } from "../ui/format";
import { To } from "../ui/links";
import { Panel } from "../ui/Page";
import { Act, useMay } from "../ui/role";
import { Empty, Loaded } from "../ui/states";
import { type Column, DataTable, Under } from "../ui/Table";
import { DryRunDialog } from "./DryRunDialog";
import { HandlerDialog } from "./HandlerDialog";
import type { Handler } from "./handler";

export function Handlers() {
  const { open } = useDialog();
  const admin = useMay("admin");
  const handlers = useApi<Handler[]>("/event", undefined, listing);
  const toggle = useAction((handler: Handler) => api.put("/event", { ...handler, active: !handler.active }));
  const remove = ({ name }: Handler) =>
    open(
      <DeleteDialog what={name} route={path`/event/${name}`}>
        Its entries stay in the log. To stop it for a while, switch it off instead.
      </DeleteDialog>,
    );
  const columns: Column<Handler>[] = [
    {
      title: "Active",
      width: 76,
      cell: (handler) => (
        <Switch
          size="xs"
          aria-label={`${handler.name} is active`}
          disabled={!admin}
          checked={handler.active}
          onChange={() => toggle.mutate(handler)}
        />
      ),
    },
    {
      title: "Name",
      cell: ({ name }) => (
        <To to={`/events${queryString({ handler: name })}`} c="inherit" fw={550} title="Show its log">
          {name}
        </To>
      ),
    },
    {
      title: "Event",
      cell: ({ event, condition }) => (
        <>
          <span className="mono">{event}</span>
          <Under>{condition && `if ${condition}`}</Under>
        </>
      ),
    },
    {
      title: "Does",
      cell: ({ actions }) =>
        actions.map(({ action = "", start_workflow: start }) => (start ? `Start ${start.name}` : humanize(action))).join(", "),
    },
    {
      title: "Actions",
      head: null,
      width: 150,
      cell: (handler) => (
        <Group gap={6} justify="flex-end" wrap="nowrap">
          <Act needs="admin" size="xs" onClick={() => open(<DryRunDialog handler={handler} />)}>
            Dry run
          </Act>
          <MoreMenu label={`More for ${handler.name}`}>
            <Menu.Item onClick={() => open(<HandlerDialog handler={handler} />)}>Edit</Menu.Item>
            <Menu.Item color="red" disabled={!admin} onClick={() => remove(handler)}>
              Delete
            </Menu.Item>
          </MoreMenu>
        </Group>
      ),
    },
  ];
  const empty = (
    <Empty icon={IconBolt} title="No handlers yet">
      A handler turns each message of an event into actions: it starts a run, completes a task or sends a signal.
    </Empty>
  );
  return (
    <Panel>
      <Loaded query={handlers}>
        {(rows) => <DataTable rows={rows} rowKey={({ name }) => name} columns={columns} empty={empty} />}
      </Loaded>
    </Panel>
  );
}
