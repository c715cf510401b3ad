import { ActionIcon, Group, Menu, Pagination, Table, Text, VisuallyHidden } from "@mantine/core";
import { IconDots } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { useUrlState } from "./filters";
import { formatCount } from "./format";

export interface Column<Row> {
  title: string;
  /** Stands in for the title, which screen readers still get. */
  head?: ReactNode;
  cell: (row: Row) => ReactNode;
  /** Columns without one share what is left. */
  width?: number;
  right?: boolean;
}

interface Props<Row> {
  rows: Row[];
  rowKey: (row: Row) => string;
  columns: Column<Row>[];
  empty: ReactNode;
  minWidth?: number;
}

export function DataTable<Row>({ rows, rowKey, columns, empty, minWidth = 860 }: Props<Row>) {
  if (rows.length === 0) return empty;
  return (
    <Table.ScrollContainer minWidth={minWidth} type="native">
      <Table layout="fixed" highlightOnHover className="table">
        <Table.Thead>
          <Table.Tr>
            {columns.map(({ title, head, width, right }) => (
              <Table.Th key={title} w={width} ta={right ? "right" : undefined}>
                {head === undefined ? title : head || <VisuallyHidden>{title}</VisuallyHidden>}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {rows.map((row) => (
            <Table.Tr key={rowKey(row)}>
              {columns.map(({ title, cell, right }) => (
                <Table.Td key={title} ta={right ? "right" : undefined}>
                  {cell(row)}
                </Table.Td>
              ))}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </Table.ScrollContainer>
  );
}

/** A cell's second line. */
export function Under({ children }: { children: ReactNode }) {
  if (!children) return null;
  return (
    <Text size="xs" c="dimmed" className="clip" title={typeof children === "string" ? children : undefined}>
      {children}
    </Text>
  );
}

/** A count, which recedes when it is zero. */
export const Count = ({ value }: { value: number }) => (
  <span className={value ? "figure" : "figure dim"}>{formatCount(value)}</span>
);

export function MoreMenu({ label, size, children }: { label: string; size?: string; children: ReactNode }) {
  return (
    <Menu position="bottom-end" shadow="md" width={210}>
      <Menu.Target>
        <ActionIcon variant="default" size={size ?? "input-xs"} aria-label={label}>
          <IconDots size={16} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>{children}</Menu.Dropdown>
    </Menu>
  );
}

const PAGE_SIZE = 50;
/** Where the server stops counting. */
const COUNT_LIMIT = 10_000;

export const formatHits = (total: number) => formatCount(total) + (total === COUNT_LIMIT ? "+" : "");

/** The `start` and `size` of the page that the URL names. */
export function usePage() {
  const page = Math.max(1, Number.parseInt(useUrlState().get("page"), 10) || 1);
  return { start: (page - 1) * PAGE_SIZE, size: PAGE_SIZE };
}

export function Pager({ total }: { total: number }) {
  const url = useUrlState();
  const { start, size } = usePage();
  if (total <= size && start === 0) return null;
  return (
    <Group justify="space-between" className="panel-foot">
      <Text size="sm" c="dimmed">
        {formatCount(Math.min(start + 1, total))}–{formatCount(Math.min(start + size, total))} of {formatHits(total)}
      </Text>
      <Pagination
        size="sm"
        total={Math.max(1, Math.ceil(total / size))}
        value={start / size + 1}
        onChange={(page) => url.set({ page })}
        getControlProps={(control) => ({ "aria-label": `${control} page` })}
      />
    </Group>
  );
}
