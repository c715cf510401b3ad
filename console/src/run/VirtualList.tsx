import { useVirtualizer } from "@tanstack/react-virtual";
import { type CSSProperties, type ReactNode, useEffect, useRef } from "react";
import type { Attempt } from "./outline";

interface Props {
  attempts: Attempt[];
  rowHeight: number;
  /** Called when the end is near. */
  more?: () => void;
  style?: CSSProperties;
  children: (attempt: Attempt) => ReactNode;
}

/** Draws only the rows in sight. */
export function VirtualList({ attempts, rowHeight, more, style, children }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: attempts.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 12,
  });
  const rows = list.getVirtualItems();
  const atEnd = rows.at(-1)?.index === attempts.length - 1;
  useEffect(() => {
    if (atEnd) more?.();
  }, [atEnd, more]);
  return (
    <div ref={scroller} className="virtual" style={style}>
      <ul style={{ height: list.getTotalSize() }}>
        {rows.map(({ index, start }) => (
          <li key={attempts[index]?.number} style={{ top: start, height: rowHeight }}>
            {children(attempts[index] as Attempt)}
          </li>
        ))}
      </ul>
    </div>
  );
}
