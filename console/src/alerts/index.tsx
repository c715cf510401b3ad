import { Drawer, Menu, Stack, Text, Title } from "@mantine/core";
import { IconBell, IconBellOff, IconPlus } from "@tabler/icons-react";
import { listing, path, type SearchResult, useApi } from "../api";
import { MoreMenu } from "../ui/buttons";
import { JsonView } from "../ui/Code";
import { DeleteDialog, useDialog } from "../ui/dialog";
import { Facts } from "../ui/Facts";
import { TextFilter, useUrlState } from "../ui/filters";
import { causeIn, formatDuration, plural } from "../ui/format";
import { RunLink } from "../ui/links";
import { Page, Panel } from "../ui/Page";
import { Pager, usePage } from "../ui/Pager";
import { Act, useMay } from "../ui/role";
import { Status } from "../ui/Status";
import { Empty, Loaded } from "../ui/states";
import { CellButton, type Column, Count, DataTable, Under } from "../ui/Table";
import { Time } from "../ui/Time";
import { RuleDialog } from "./RuleDialog";
import { condition, type Rule } from "./rule";

interface Alert {
  id: string;
  time: number;
  state: string;
  attempts: number;
  lastError?: string;
  rule: string;
  count: number;
  message: string;
  reason?: string;
  workflowId?: string;
  workflowName?: string;
}

function AlertDrawer({ alert }: { alert: Alert }) {
  const { close } = useDialog();
  const { id, time, state, attempts, lastError, ...body } = alert;
  return (
    <Drawer opened onClose={close} title={alert.rule} size="lg" className="wrap" returnFocus={false}>
      <Stack>
        <Text size="sm">{causeIn(alert.message)}</Text>
        <Facts
          items={{
            Run: alert.workflowId && <RunLink id={alert.workflowId} name={alert.workflowName} />,
            Raised: <Time value={time} />,
            Delivery: <Status value={state} />,
            Tried: plural(attempts, "time"),
            "Last error": lastError,
            "Webhook id": <span className="mono">{id}</span>,
          }}
        />
        <Title order={3}>The alert</Title>
        <JsonView label="The alert" value={body} maxHeight="60vh" />
      </Stack>
    </Drawer>
  );
}

function Raised() {
  const { open } = useDialog();
  const rule = useUrlState().get("rule");
  const alerts = useApi<SearchResult<Alert>>("/alerts", { rule, ...usePage() }, listing);
  const columns: Column<Alert>[] = [
    { title: "Raised", width: 156, cell: ({ time }) => <Time value={time} /> },
    {
      title: "Alert",
      cell: (alert) => (
        <>
          <CellButton onClick={() => open(<AlertDrawer alert={alert} />)}>{causeIn(alert.message)}</CellButton>
          <Under>{alert.rule}</Under>
        </>
      ),
    },
    { title: "Run", width: 120, cell: ({ workflowId }) => workflowId && <RunLink id={workflowId} /> },
    { title: "Count", width: 70, right: true, cell: ({ count }) => <Count value={count} /> },
    {
      title: "Delivery",
      width: 170,
      cell: ({ state, lastError }) => (
        <>
          <Status value={state} />
          <Under>{state !== "DELIVERED" && lastError}</Under>
        </>
      ),
    },
  ];
  const empty = <Empty icon={IconBellOff} title={rule ? "No alert has this rule's name" : "No alert has been raised"} />;
  return (
    <Panel title="Raised" actions={<TextFilter name="rule" label="Rule" size="xs" />}>
      <Loaded query={alerts}>
        {({ results, totalHits }) => (
          <>
            <DataTable rows={results} rowKey={({ id }) => id} columns={columns} empty={empty} />
            <Pager total={totalHits} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}

export default function Alerts() {
  const { open } = useDialog();
  const url = useUrlState();
  const admin = useMay("admin");
  const rules = useApi<Rule[]>("/metadata/alerts", undefined, listing);
  const edit = (rule?: Rule) => open(<RuleDialog rule={rule} />);
  const remove = ({ name }: Rule) =>
    open(
      <DeleteDialog what={name} route={path`/metadata/alerts/${name}`}>
        It raises no more alerts.
      </DeleteDialog>,
    );
  const columns: Column<Rule>[] = [
    {
      title: "Name",
      width: 200,
      cell: ({ name }) => (
        <Text inherit fw={550} className="clip">
          {name}
        </Text>
      ),
    },
    { title: "When", cell: (rule) => <span title={condition(rule)}>{condition(rule)}</span> },
    // The rest of a webhook's URL is often its secret.
    {
      title: "Sends to",
      width: 220,
      cell: ({ url, sink }) => <span className="mono">{sink ?? URL.parse(url ?? "")?.host ?? url}</span>,
    },
    {
      title: "Grouped for",
      width: 110,
      right: true,
      cell: ({ groupSeconds }) => (groupSeconds ? formatDuration(groupSeconds * 1000) : "–"),
    },
    {
      title: "Actions",
      head: null,
      width: 64,
      cell: (rule) => (
        <MoreMenu label={`More for ${rule.name}`}>
          <Menu.Item onClick={() => url.set({ rule: rule.name })}>Show its alerts</Menu.Item>
          <Menu.Item disabled={!admin} onClick={() => edit(rule)}>
            Edit
          </Menu.Item>
          <Menu.Item disabled={!admin} color="red" onClick={() => remove(rule)}>
            Delete
          </Menu.Item>
        </MoreMenu>
      ),
    },
  ];
  const create = (
    <Act needs="admin" variant="filled" icon={IconPlus} onClick={() => edit()}>
      New rule
    </Act>
  );
  const empty = (
    <Empty icon={IconBell} title="No rules yet">
      A rule tells a webhook or a broker when a run fails or is late, a queue is stuck, or a schedule does not fire.
    </Empty>
  );
  return (
    <Page title="Alerts" actions={create}>
      <Panel title="Rules">
        <Loaded query={rules}>
          {(rows) => <DataTable rows={rows} rowKey={({ name }) => name} columns={columns} empty={empty} />}
        </Loaded>
      </Panel>
      <Raised />
    </Page>
  );
}
