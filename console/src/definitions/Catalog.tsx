import { Group, Pagination, SegmentedControl, Table, Text, TextInput } from "@mantine/core";
import { IconSearch, IconSearchOff } from "@tabler/icons-react";
import type { UseQueryResult } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Link, useNavigate, useSearchParams } from "react-router";
import { plural } from "../ui/format";
import { Page, Panel } from "../ui/Page";
import { Empty, Loaded } from "../ui/states";
import { matcher } from "./search";

const PAGE_SIZE = 50;

const lists = [
  { value: "/definitions", label: "Workflows", noun: "workflow" },
  { value: "/definitions/tasks", label: "Tasks", noun: "task definition" },
] as const;

interface Named {
  name: string;
  description?: string;
  ownerEmail?: string;
}

interface Props<Row> {
  list: (typeof lists)[number]["label"];
  query: UseQueryResult<Row[]>;
  linkTo: (name: string) => string;
  columns: [heading: string, cell: (row: Row) => ReactNode][];
  action: ReactNode;
  /** Shown while there are none at all. */
  empty: ReactNode;
}

/** One of the two lists of definitions. The search is kept in the address. */
export function Catalog<Row extends Named>({ list, query, linkTo, columns, action, empty }: Props<Row>) {
  const navigate = useNavigate();
  const [params, setParams] = useSearchParams();
  // The address follows a moment later, which would break the composing of Chinese characters.
  const [search, setSearch] = useState(params.get("q") ?? "");
  const [wantedPage, setPage] = useState(1);
  const { value, noun } = lists.find(({ label }) => label === list) ?? lists[0];

  function table(all: Row[]) {
    if (!all.length) return empty;
    const matches = matcher(search);
    const rows = all.filter((row) => matches(row.name, row.description, row.ownerEmail));
    if (!rows.length) return <Empty icon={IconSearchOff} title={`No ${noun} matches`} />;
    const pages = Math.ceil(rows.length / PAGE_SIZE);
    const page = Math.min(wantedPage, pages);
    return (
      <>
        <Table.ScrollContainer minWidth={720} type="native">
          <Table highlightOnHover horizontalSpacing="md" verticalSpacing={9} className="catalog">
            <Table.Thead>
              <Table.Tr>
                <Table.Th w="42%">Name</Table.Th>
                {columns.map(([heading]) => (
                  <Table.Th key={heading}>{heading}</Table.Th>
                ))}
              </Table.Tr>
            </Table.Thead>
            <Table.Tbody>
              {rows.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).map((row) => (
                <Table.Tr key={row.name}>
                  <Table.Td>
                    <Link to={linkTo(row.name)} className="clip mantine-focus-auto">
                      {row.name}
                    </Link>
                    <Text size="xs" c="dimmed" className="clip">
                      {row.description}
                    </Text>
                  </Table.Td>
                  {columns.map(([heading, cell]) => (
                    <Table.Td key={heading} className="clip">
                      {cell(row) || <span className="dim">–</span>}
                    </Table.Td>
                  ))}
                </Table.Tr>
              ))}
            </Table.Tbody>
          </Table>
        </Table.ScrollContainer>
        <Group justify="space-between" className="catalog-foot">
          <Text size="xs" c="dimmed">
            {plural(rows.length, noun)}
          </Text>
          <Pagination size="sm" hideWithOnePage withControls={false} total={pages} value={page} onChange={setPage} />
        </Group>
      </>
    );
  }

  return (
    <Page title="Definitions" actions={action}>
      <Group gap="sm">
        <SegmentedControl
          aria-label="Kind"
          data={lists.map(({ value, label }) => ({ value, label }))}
          value={value}
          onChange={(to) => navigate(to)}
        />
        <TextInput
          type="search"
          aria-label="Search"
          placeholder="Name, description or owner"
          w={320}
          leftSection={<IconSearch size={15} />}
          value={search}
          onChange={({ currentTarget: { value: text } }) => {
            setSearch(text);
            setPage(1);
            setParams(text ? { q: text } : {}, { replace: true });
          }}
        />
      </Group>
      <Panel>
        <Loaded query={query}>{table}</Loaded>
      </Panel>
    </Page>
  );
}
