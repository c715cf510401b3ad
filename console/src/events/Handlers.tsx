import { Group, Menu, Switch } from "@mantine/core";
import { IconBolt } from "@tabler/icons-react";
import type { MouseEvent } from "react";
import { exchange, listing, path, queryString, readStored, unchangedSince, useAction, useApi } from "../api";
import { parse, print, setIn } from "../form/json";
import { MoreMenu } from "../ui/buttons";
import { DeleteDialog, Editing, useDialog } from "../ui/dialog";
import { To } from "../ui/links";
import { Panel } from "../ui/Page";
import { Act, isRepeat, useMay } from "../ui/role";
import { Empty, Loaded } from "../ui/states";
import { type Column, DataTable, Under } from "../ui/Table";
import { actionLabel } from "./actionFields";
import { DryRunDialog } from "./DryRunDialog";
import { HandlerDialog } from "./HandlerDialog";
import { type Handler, handlerRoute } from "./handler";
import { t } from "./text";

/** Changes only `active`: the row may be older than someone's edit. */
async function flip({ name, active }: Handler) {
  const stored = await readStored(handlerRoute(name));
  const body = print(setIn(parse(stored.text), ["active"], !active));
  await exchange("PUT", "/event", body, { headers: unchangedSince(stored) });
}

export function Handlers() {
  const { open } = useDialog();
  const admin = useMay("admin");
  const handlers = useApi<Handler[]>("/event", undefined, listing);
  const toggle = useAction(flip);
  const edit = ({ name }: Handler) =>
    open(<Editing<Handler> route={handlerRoute(name)}>{(stored) => <HandlerDialog stored={stored} />}</Editing>);
  const remove = ({ name }: Handler) =>
    open(
      <DeleteDialog what={name} route={path`/event/${name}`} at={path`/event/handler/${name}`}>
        {t("Its entries stay in the log. To stop it for a while, switch it off instead.")}
      </DeleteDialog>,
    );
  const columns: Column<Handler>[] = [
    {
      title: t("Active"),
      width: 76,
      cell: (handler) => (
        <Switch
          size="xs"
          aria-label={t("{{name}} is active", { name: handler.name })}
          disabled={!admin}
          checked={handler.active}
          wrapperProps={{ onClickCapture: (click: MouseEvent) => isRepeat(click) && click.preventDefault() }}
          onChange={() => toggle.mutate(handler)}
        />
      ),
    },
    {
      title: t("Name"),
      cell: ({ name }) => (
        <To to={`/events${queryString({ handler: name })}`} c="inherit" fw={550} title={t("Show its log")}>
          {name}
        </To>
      ),
    },
    {
      title: t("Event"),
      cell: ({ event, condition }) => (
        <>
          <span className="mono">{event}</span>
          <Under>{condition && t("if {{condition}}", { condition })}</Under>
        </>
      ),
    },
    {
      title: t("Does"),
      cell: ({ actions }) =>
        actions
          .map(({ action = "", start_workflow: start }) =>
            start ? t("Start {{name}}", { name: start.name }) : actionLabel(action),
          )
          .join(", "),
    },
    {
      title: t("Actions"),
      head: null,
      width: 150,
      cell: (handler) => (
        <Group gap={6} justify="flex-end" wrap="nowrap">
          <Act needs="admin" size="xs" onClick={() => open(<DryRunDialog handler={handler} />)}>
            {t("Dry run")}
          </Act>
          <MoreMenu label={t("More for {{name}}", { name: handler.name })}>
            <Menu.Item onClick={() => edit(handler)}>{t("Edit")}</Menu.Item>
            <Menu.Item color="red" disabled={!admin} onClick={() => remove(handler)}>
              {t("Delete")}
            </Menu.Item>
          </MoreMenu>
        </Group>
      ),
    },
  ];
  const empty = (
    <Empty icon={IconBolt} title={t("No handlers yet")}>
      {t("A handler turns each message of an event into actions: it starts a run, completes a task or sends a signal.")}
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
