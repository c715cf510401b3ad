import { Drawer, Menu, Stack, Text, Title } from "@mantine/core";
import { IconBell, IconBellOff, IconPlus } from "@tabler/icons-react";
import { listing, type Schema, type SearchResult, useApi, useLive } from "../api";
import { MoreMenu } from "../ui/buttons";
import { JsonView } from "../ui/Code";
import { DeleteDialog, Editing, useDialog } from "../ui/dialog";
import { Facts } from "../ui/Facts";
import { TextFilter, useUrlState } from "../ui/filters";
import { causeIn, formatDuration } from "../ui/format";
import { RunLink } from "../ui/links";
import { Page, Panel } from "../ui/Page";
import { Pager, usePage } from "../ui/Pager";
import { Act, useMay } from "../ui/role";
import { Status } from "../ui/Status";
import { Empty, Loaded } from "../ui/states";
import { CellButton, type Column, Count, DataTable, Under } from "../ui/Table";
import { Time } from "../ui/Time";
import { RuleDialog } from "./RuleDialog";
import { condition, type Rule, ruleRoute } from "./rule";
import { t, tn } from "./text";

type Alert = Schema["AlertDelivery"];

/** Among how many of its rule's newest alerts an open one is looked for. */
const FOLLOWED = 200;

function AlertDrawer({ opened }: { opened: Alert }) {
  const { close } = useDialog();
  const recent = useLive<SearchResult<Alert>>("/alerts", { rule: opened.rule, size: FOLLOWED }).data?.results;
  const alert = recent?.find(({ id }) => id === opened.id) ?? opened;
  const { id, time, state, attempts, lastError, ...body } = alert;
  return (
    <Drawer opened onClose={close} title={alert.rule} size="lg" className="wrap" returnFocus={false}>
      <Stack>
        <Text size="sm">{causeIn(alert.message)}</Text>
        <Facts
          items={{
            [t("Run")]: alert.workflowId && <RunLink id={alert.workflowId} name={alert.workflowName} />,
            [t("Raised")]: <Time value={time} />,
            [t("Delivery")]: <Status value={state} />,
            [t("Tried")]: tn(attempts, "{{count}} time", "{{count}} times"),
            [t("Last error")]: lastError,
            [t("Webhook id")]: <span className="mono">{id}</span>,
          }}
        />
        <Title order={3}>{t("The alert")}</Title>
        <JsonView label={t("The alert")} value={body} maxHeight="60vh" />
      </Stack>
    </Drawer>
  );
}

function Raised() {
  const { open } = useDialog();
  const rule = useUrlState().get("rule");
  const alerts = useApi<SearchResult<Alert>>("/alerts", { rule, ...usePage() }, listing);
  const columns: Column<Alert>[] = [
    { title: t("Raised"), width: 156, cell: ({ time }) => <Time value={time} /> },
    {
      title: t("Alert"),
      cell: (alert) => (
        <>
          <CellButton onClick={() => open(<AlertDrawer opened={alert} />)}>{causeIn(alert.message)}</CellButton>
          <Under>{alert.rule}</Under>
        </>
      ),
    },
    { title: t("Run"), width: 120, cell: ({ workflowId }) => workflowId && <RunLink id={workflowId} /> },
    { title: t("Count"), width: 70, right: true, cell: ({ count }) => <Count value={count} /> },
    {
      title: t("Delivery"),
      width: 170,
      cell: ({ state, lastError }) => (
        <>
          <Status value={state} />
          <Under>{state !== "DELIVERED" && lastError}</Under>
        </>
      ),
    },
  ];
  const empty = <Empty icon={IconBellOff} title={rule ? t("No alert has this rule's name") : t("No alert has been raised")} />;
  return (
    <Panel title={t("Raised")} actions={<TextFilter name="rule" label={t("Rule")} size="xs" />}>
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
  const edit = ({ name }: Rule) =>
    open(<Editing<Rule> route={ruleRoute(name)}>{(stored) => <RuleDialog stored={stored} />}</Editing>);
  const remove = ({ name }: Rule) =>
    open(
      <DeleteDialog what={name} route={ruleRoute(name)}>
        {t("It raises no more alerts.")}
      </DeleteDialog>,
    );
  const columns: Column<Rule>[] = [
    {
      title: t("Name"),
      width: 200,
      cell: ({ name }) => (
        <Text inherit fw={550} className="clip">
          {name}
        </Text>
      ),
    },
    { title: t("When"), cell: (rule) => <span title={condition(rule)}>{condition(rule)}</span> },
    // The rest of a webhook's URL is often its secret.
    {
      title: t("Sends to"),
      width: 220,
      cell: ({ url, sink }) => <span className="mono">{sink ?? URL.parse(url ?? "")?.host ?? url}</span>,
    },
    {
      title: t("Grouped for"),
      width: 110,
      right: true,
      cell: ({ groupSeconds }) => (groupSeconds ? formatDuration(groupSeconds * 1000) : "–"),
    },
    {
      title: t("Actions"),
      head: null,
      width: 64,
      cell: (rule) => (
        <MoreMenu label={t("More for {{name}}", { name: rule.name })}>
          <Menu.Item onClick={() => url.set({ rule: rule.name })}>{t("Show its alerts")}</Menu.Item>
          <Menu.Item disabled={!admin} onClick={() => edit(rule)}>
            {t("Edit")}
          </Menu.Item>
          <Menu.Item disabled={!admin} color="red" onClick={() => remove(rule)}>
            {t("Delete")}
          </Menu.Item>
        </MoreMenu>
      ),
    },
  ];
  const create = (
    <Act needs="admin" variant="filled" icon={IconPlus} onClick={() => open(<RuleDialog />)}>
      {t("New rule")}
    </Act>
  );
  const empty = (
    <Empty icon={IconBell} title={t("No rules yet")}>
      {t("A rule tells a webhook or a broker when a run fails or is late, a queue is stuck, or a schedule does not fire.")}
    </Empty>
  );
  return (
    <Page title={t("Alerts")} actions={create}>
      <Panel title={t("Rules")}>
        <Loaded query={rules}>
          {(rows) => <DataTable rows={rows} rowKey={({ name }) => name} columns={columns} empty={empty} />}
        </Loaded>
      </Panel>
      <Raised />
    </Page>
  );
}
