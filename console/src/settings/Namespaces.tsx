import { Anchor, Button, Group, Menu } from "@mantine/core";
import { IconPlus } from "@tabler/icons-react";
import { useState } from "react";
import { addressIn, DEFAULT_NAMESPACE, listing, routeIn, type Schema, useApi } from "../api";
import { MoreMenu } from "../ui/buttons";
import { Editing, useDialog } from "../ui/dialog";
import { Panel } from "../ui/Page";
import { Act, useAdminOfAll } from "../ui/role";
import { Empty, Loaded } from "../ui/states";
import { type Column, Count, DataTable, Under } from "../ui/Table";
import { DeleteNamespaceDialog, type Namespace, NamespaceDialog, namespaceRoute } from "./NamespaceDialog";
import { t } from "./text";

const unset = <span className="dim">–</span>;

function grantsOf({ name, grants = {} }: Namespace) {
  if (name === DEFAULT_NAMESPACE) return t("Everything");
  const { python, ...lists } = grants;
  return [...Object.values(lists).flat(), ...(python ? ["Python"] : [])].join(", ");
}

function DayOfTokens({ name }: { name: string }) {
  const { data, error } = useApi<Schema["TokenStats"]>(routeIn(name, "/stats/tokens"));
  return data ? <Count value={data.totalTokens} /> : <span title={error?.message}>{error ? "?" : unset}</span>;
}

export function Namespaces() {
  // Counting takes a request to each namespace, so it waits to be asked for.
  const [counting, setCounting] = useState(false);
  const tokens: Column<Namespace> = {
    title: t("Tokens in 24 h"),
    width: 140,
    right: true,
    cell: ({ name }) => <DayOfTokens name={name} />,
  };
  const { open } = useDialog();
  const admin = useAdminOfAll();
  const namespaces = useApi<Namespace[]>("/namespaces", undefined, listing);
  const edit = (name: string) =>
    open(<Editing<Namespace> route={namespaceRoute(name)}>{({ value }) => <NamespaceDialog opened={value} />}</Editing>);
  const columns: Column<Namespace>[] = [
    {
      title: t("Name"),
      cell: ({ name, description }) => (
        <>
          <Anchor href={addressIn(name)} inherit fw={550}>
            {name}
          </Anchor>
          <Under>{description}</Under>
        </>
      ),
    },
    { title: t("Runs are kept for"), width: 150, cell: ({ retain }) => retain ?? unset },
    {
      title: t("Most open runs"),
      width: 140,
      right: true,
      cell: ({ maxOpenRuns }) => (maxOpenRuns ? <Count value={maxOpenRuns} /> : unset),
    },
    {
      title: t("Starts per second"),
      width: 150,
      right: true,
      cell: ({ startsPerSecond }) => (startsPerSecond ? <Count value={startsPerSecond} /> : unset),
    },
    ...(counting ? [tokens] : []),
    { title: t("Grants"), width: 220, cell: (row) => <span title={grantsOf(row)}>{grantsOf(row) || unset}</span> },
    {
      title: t("Actions"),
      head: null,
      width: 64,
      cell: ({ name }) => (
        <MoreMenu label={t("More for {{name}}", { name })}>
          <Menu.Item disabled={!admin} onClick={() => edit(name)}>
            {t("Edit")}
          </Menu.Item>
          <Menu.Item
            disabled={!admin || name === DEFAULT_NAMESPACE}
            color="red"
            onClick={() => open(<DeleteNamespaceDialog name={name} />)}
          >
            {t("Delete")}
          </Menu.Item>
        </MoreMenu>
      ),
    },
  ];
  const create = (
    <Act
      needs="viewer"
      barred={!admin && t("This needs an admin of all namespaces.")}
      size="xs"
      icon={IconPlus}
      onClick={() => open(<NamespaceDialog />)}
    >
      {t("New namespace")}
    </Act>
  );
  const actions = (
    <Group gap="xs">
      {!counting && (
        <Button variant="default" size="xs" onClick={() => setCounting(true)}>
          {t("Count tokens")}
        </Button>
      )}
      {create}
    </Group>
  );
  return (
    <Panel title={t("Namespaces")} actions={actions}>
      <Loaded query={namespaces}>
        {(rows) => (
          <DataTable
            rows={rows}
            rowKey={({ name }) => name}
            columns={columns}
            empty={<Empty title={t("None is open to you")} />}
          />
        )}
      </Loaded>
    </Panel>
  );
}
