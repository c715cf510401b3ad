import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, memo, useEffect, useMemo, useRef } from "react";
import type { Board, Cell, CurrentRun } from "./board";
import { markOf, standingOf } from "./Mark";
import { t } from "./text";

/** As in partitions.css. */
const ROW = 24;
const HEAD = 84;
const COLUMN = 22;
const NAME = 198;

const steps: Record<string, [rows: number, columns: number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

interface RowProps {
  workflow: string;
  partitions: string[];
  runs?: Map<string, CurrentRun>;
  top: number;
  /** The width of the columns before those that are drawn. */
  skipped: number;
  /** The partition that is selected in this row, and the one that Tab leads to. */
  selected?: string;
  entry?: string;
  onSelect: (cell: Cell) => void;
}

const Row = memo(({ workflow, partitions, runs, top, skipped, selected, entry, onSelect }: RowProps) => (
  <div className="nights-row" style={{ top }}>
    <span className="nights-name clip" title={workflow}>
      {workflow}
    </span>
    <span style={{ minWidth: skipped }} />
    {partitions.map((partition) => {
      const run = runs?.get(partition);
      return (
        <button
          key={partition}
          type="button"
          name={workflow}
          value={partition}
          {...markOf(run)}
          title={`${workflow} ${partition}: ${standingOf(run)}`}
          aria-label={`${workflow} ${partition}: ${standingOf(run)}`}
          aria-pressed={partition === selected}
          tabIndex={partition === entry ? 0 : -1}
          onClick={() => onSelect({ workflow, partition })}
        />
      );
    })}
  </div>
));

interface Props {
  board: Board;
  selected?: Cell;
  onSelect: (cell: Cell) => void;
}

/** A row for each workflow and a column for each partition. Only those in sight are drawn. The arrow keys move the selection. */
export function Grid({ board: { workflows, partitions, runs }, selected, onSelect }: Props) {
  const frame = useRef<HTMLElement>(null);
  const rows = useVirtualizer({
    count: workflows.length,
    getScrollElement: () => frame.current,
    estimateSize: () => ROW,
    paddingStart: HEAD,
    scrollPaddingStart: HEAD,
    overscan: 4,
  });
  const columns = useVirtualizer({
    horizontal: true,
    count: partitions.length,
    getScrollElement: () => frame.current,
    estimateSize: () => COLUMN,
    paddingStart: NAME,
    scrollPaddingStart: NAME,
    overscan: 4,
  });
  const across = columns.getVirtualItems();
  const [first, end] = [across[0]?.index ?? 0, (across.at(-1)?.index ?? -1) + 1];
  const inSight = useMemo(() => partitions.slice(first, end), [partitions, first, end]);
  const [row, column] = [workflows.indexOf(selected?.workflow ?? ""), partitions.indexOf(selected?.partition ?? "")];
  const items = rows.getVirtualItems();
  const isDrawn = column >= first && column < end && items.some(({ index }) => index === row);

  useEffect(() => {
    if (row >= 0) rows.scrollToIndex(row);
  }, [rows, row]);
  // A selection opens a panel, which takes some of the width.
  const width = columns.scrollRect?.width;
  useEffect(() => {
    if (column >= 0 && width) columns.scrollToIndex(column);
  }, [columns, column, width]);
  const walking = useRef(false);
  useEffect(() => {
    if (!isDrawn || row < 0 || column < 0) return;
    const cell = frame.current?.querySelector<HTMLElement>("[aria-pressed=true]");
    if (walking.current) cell?.focus();
    walking.current = false;
  }, [isDrawn, row, column]);

  function walk(event: KeyboardEvent) {
    const [down, right] = steps[event.key] ?? [];
    if (down === undefined || right === undefined || !(event.target instanceof HTMLButtonElement)) return;
    event.preventDefault();
    const workflow = workflows[workflows.indexOf(event.target.name) + down];
    const partition = partitions[partitions.indexOf(event.target.value) + right];
    if (!workflow || !partition) return;
    walking.current = true;
    onSelect({ workflow, partition });
  }

  return (
    <section ref={frame} className="nights" aria-label={t("Workflows by partition")} onKeyDown={walk}>
      <div className="nights-sheet" style={{ height: rows.getTotalSize(), width: columns.getTotalSize() }}>
        <div className="nights-head">
          <span className="nights-name" />
          <span style={{ minWidth: first * COLUMN }} />
          {inSight.map((partition) => (
            <span
              key={partition}
              className="clip figure"
              title={partition}
              data-selected={partition === selected?.partition || undefined}
            >
              {partition}
            </span>
          ))}
        </div>
        {items.map(({ index, start }, drawn) => {
          const workflow = workflows[index] ?? "";
          const own = index === row ? selected?.partition : undefined;
          const entry = isDrawn ? own : drawn === 0 ? inSight[0] : undefined;
          return (
            <Row
              key={workflow}
              workflow={workflow}
              partitions={inSight}
              skipped={first * COLUMN}
              runs={runs.get(workflow)}
              top={start}
              selected={own}
              entry={entry}
              onSelect={onSelect}
            />
          );
        })}
      </div>
    </section>
  );
}
