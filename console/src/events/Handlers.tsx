import { Alert, Group, Menu, Switch } from "@mantine/core";
import { IconBolt } from "@tabler/icons-react";
import { useState } from "react";
import {
  api,
  type EventEntry,
  formatJson,
  listing,
  parseJson,
  path,
  queryString,
  type SearchResult,
  useAction,
  useApi,
} from "../api";
import { MoreMenu } from "../ui/buttons";
import { JsonView } from "../ui/Code";
import { DeleteDialog, FormDialog, useDialog } from "../ui/dialog";
import { JsonField, objectIn } from "../ui/fields";
import { humanize, plural } from "../ui/format";
import { To } from "../ui/links";
import { Panel } from "../ui/Page";
import { Act, useMay } from "../ui/role";
import { Empty, Loaded } from "../ui/states";
import { type Column, DataTable, Under } from "../ui/Table";

interface Handler {
  name: string;
  event: string;
  condition?: string;
  active: boolean;
  actions: { action?: string; start_workflow?: { name: string } }[];
}

const template = {
  name: "",
  event: "conductor:order:paid",
  active: true,
  actions: [{ action: "start_workflow", start_workflow: { name: "", input: {} } }],
};

export function HandlerDialog({ handler }: { handler?: Handler }) {
  const [text, setText] = useState(formatJson(handler ?? template));
  const save = () => api[handler ? "put" : "post"]("/event", objectIn("Handler", text));
  return (
    <FormDialog
      title={handler ? `Edit ${handler.name}` : "New handler"}
      verb="Save"
      size="xl"
      submit={save}
      done="Saved the handler."
    >
      <JsonField label="Handler" height={420} value={text} onChange={setText} />
    </FormDialog>
  );
}

interface Trial {
  matched: boolean;
  actions: unknown[];
  reason?: string;
}

function outcome({ matched, actions, reason }: Trial) {
  if (!matched)
    return (
      <Alert color={reason ? "red" : "gray"}>
        {reason ? `The condition failed: ${reason}` : "The condition is false, so nothing would happen."}
      </Alert>
    );
  return (
    <>
      <Alert color="teal">It matches, and would cause {plural(actions.length, "action")}.</Alert>
      <JsonView label="The actions" value={actions} maxHeight={260} />
    </>
  );
}

function DryRunDialog({ handler }: { handler: Handler }) {
  const latest = useApi<SearchResult<EventEntry>>("/event/log", { event: handler.event, size: 1 }).data?.results[0];
  const [typed, setTyped] = useState<string>();
  const payload = typed ?? formatJson(latest?.payload ?? {});
  const test = () => api.post<Trial>("/event/test", { handler: handler.name, payload: parseJson(payload) });
  return (
    <FormDialog title={`Dry run of ${handler.name}`} verb="Try it" size="xl" submit={test} outcome={outcome}>
      <JsonField
        label="Payload"
        description={`Nothing is changed.${latest ? " This starts as the event's latest message." : ""}`}
        height={180}
        value={payload}
        onChange={setTyped}
      />
    </FormDialog>
  );
}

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
