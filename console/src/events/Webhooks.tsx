import { Menu } from "@mantine/core";
import { IconInbox, IconWebhook } from "@tabler/icons-react";
import { type EventEntry, listing, queryString, type SearchResult, useApi } from "../api";
import { MoreMenu } from "../ui/buttons";
import { Copyable } from "../ui/Copyable";
import { DeleteDialog, Editing, useDialog } from "../ui/dialog";
import { useUrlState } from "../ui/filters";
import { To } from "../ui/links";
import { Panel } from "../ui/Page";
import { useMay } from "../ui/role";
import { Empty, Loaded } from "../ui/states";
import { CellButton, type Column, DataTable, Under } from "../ui/Table";
import { LogTable } from "./LogTable";
import { t } from "./text";
import { WebhookDialog } from "./WebhookDialog";
import { verifiers, type Webhook, webhookRoute } from "./webhook";

const RECENT = 20;

function Deliveries({ name }: { name: string }) {
  const event = `webhook:${name}`;
  const log = useApi<SearchResult<EventEntry>>("/event/log", { event, size: RECENT }, listing);
  const empty = (
    <Empty icon={IconInbox} title={t("No deliveries yet")}>
      {t("One that fails the verifier is refused with a 401, and is not listed.")}
    </Empty>
  );
  return (
    <Panel
      title={t("Recent deliveries to {{name}}", { name })}
      actions={<To to={`/events${queryString({ event })}`}>{t("Show its log")}</To>}
    >
      <Loaded query={log}>{({ results }) => <LogTable rows={results} empty={empty} />}</Loaded>
    </Panel>
  );
}

function Effects({ webhook }: { webhook: Webhook }) {
  const effects = [
    ...Object.keys(webhook.workflowsToStart ?? {}).map((name) => t("Start {{name}}", { name })),
    ...Object.keys(webhook.receiverWorkflowNamesToVersions ?? {}).map((name) => t("Reach the tasks of {{name}}", { name })),
  ];
  return effects.length > 0 ? effects.join(", ") : <span className="dim">{t("Only what its handlers do")}</span>;
}

export function Webhooks() {
  const { open } = useDialog();
  const url = useUrlState();
  const admin = useMay("admin");
  const webhooks = useApi<Webhook[]>("/metadata/webhook", undefined, listing);
  const chosen = webhooks.data?.find(({ name }) => name === url.get("name")) ?? webhooks.data?.[0];
  const edit = ({ id }: Webhook) =>
    open(<Editing<Webhook> route={webhookRoute(id)}>{(stored) => <WebhookDialog stored={stored} />}</Editing>);
  const remove = ({ id, name }: Webhook) =>
    open(
      <DeleteDialog what={name} route={webhookRoute(id)}>
        {t("Its address then answers 404. Its deliveries stay in the log.")}
      </DeleteDialog>,
    );
  const columns: Column<Webhook>[] = [
    {
      title: t("Name"),
      width: 220,
      cell: ({ name, verifier }) => (
        <>
          <CellButton fw={550} onClick={() => url.set({ name })}>
            {name}
          </CellButton>
          <Under>{verifiers.find(({ value }) => value === verifier)?.label}</Under>
        </>
      ),
    },
    { title: t("Address"), cell: ({ url: address = "" }) => <Copyable text={address} what={t("address")} /> },
    { title: t("Does"), width: 260, cell: (webhook) => <Effects webhook={webhook} /> },
    {
      title: t("Actions"),
      head: null,
      width: 60,
      cell: (webhook) => (
        <MoreMenu label={t("More for {{name}}", { name: webhook.name })}>
          <Menu.Item onClick={() => edit(webhook)}>{t("Edit")}</Menu.Item>
          <Menu.Item color="red" disabled={!admin} onClick={() => remove(webhook)}>
            {t("Delete")}
          </Menu.Item>
        </MoreMenu>
      ),
    },
  ];
  const empty = (
    <Empty icon={IconWebhook} title={t("No webhooks yet")}>
      {t("A webhook is an address at which another system starts a run, or completes a task that waits for it.")}
    </Empty>
  );
  return (
    <>
      <Panel>
        <Loaded query={webhooks}>
          {(rows) => <DataTable rows={rows} rowKey={({ name }) => name} columns={columns} empty={empty} minWidth={900} />}
        </Loaded>
      </Panel>
      {chosen && <Deliveries key={chosen.name} name={chosen.name} />}
    </>
  );
}
