import { Group, SegmentedControl } from "@mantine/core";
import { IconSearch, IconSearchOff } from "@tabler/icons-react";
import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import { TextFilter, useUrlState } from "../ui/filters";
import { To } from "../ui/links";
import { Page, Panel } from "../ui/Page";
import { Pager, usePage } from "../ui/Pager";
import { matcher } from "../ui/search";
import { Empty, Loaded } from "../ui/states";
import { type Column, DataTable, Under } from "../ui/Table";
import { t } from "./text";

const lists = [
  { value: "/definitions", label: t("Workflows") },
  { value: "/definitions/tasks", label: t("Tasks") },
];

interface Named {
  name: string;
  description?: string;
  ownerEmail?: string;
}

interface Props<Row> {
  /** The address of the list. */
  at: string;
  query: UseQueryResult<Row[]>;
  linkTo: (name: string) => string;
  columns: Column<Row>[];
  action: ReactNode;
  /** Shown while there are none at all. */
  empty: ReactNode;
}

/** One of the two lists of definitions. */
export function Catalog<Row extends Named>({ at, query, linkTo, columns, action, empty }: Props<Row>) {
  const navigate = useNavigate();
  const matches = matcher(useUrlState().get("q"));
  const { start, size } = usePage();

  const nameCell = ({ name, description }: Row) => (
    <>
      <To to={linkTo(name)} fw={550}>
        {name}
      </To>
      <Under>{description}</Under>
    </>
  );

  function table(all: Row[]) {
    const rows = all.filter((row) => matches(row.name, row.description, row.ownerEmail));
    return (
      <>
        <DataTable
          rows={rows.slice(start, start + size)}
          rowKey={(row) => row.name}
          columns={[{ title: t("Name"), cell: nameCell }, ...columns]}
          empty={all.length ? <Empty icon={IconSearchOff} title={t("No definition matches")} /> : empty}
        />
        <Pager total={rows.length} />
      </>
    );
  }

  return (
    <Page title={t("Definitions")} actions={action}>
      <Group gap="sm">
        <SegmentedControl aria-label={t("Kind")} data={lists} value={at} onChange={(to) => navigate(to)} />
        <TextFilter
          type="search"
          name="q"
          label={t("Name, description or owner")}
          w={320}
          leftSection={<IconSearch size={15} />}
        />
      </Group>
      <Panel>
        <Loaded query={query}>{table}</Loaded>
      </Panel>
    </Page>
  );
}
