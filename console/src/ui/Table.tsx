import "./table.css";
import { Anchor, Table, Text, VisuallyHidden } from "@mantine/core";
import type { ReactNode } from "react";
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
    <Table.ScrollContainer minWidth={minWidth} type="native" className="table-frame">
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
              {columns.map(({ title, head, cell, width, right }) => (
                <Table.Td
                  key={title}
                  ta={right ? "right" : undefined}
                  data-wide={!width || undefined}
                  data-title={head === undefined && width ? title : undefined}
                >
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

/** A cell's text that opens its row's details. */
export function CellButton({ fw, onClick, children }: { fw?: number; onClick: () => void; children: ReactNode }) {
  return (
    <Anchor component="button" inherit c="inherit" fw={fw} maw="100%" className="clip" display="block" onClick={onClick}>
      {children}
    </Anchor>
  );
}
