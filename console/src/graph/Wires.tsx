import { memo } from "react";
import { type Decorations, isTaken } from "./decoration";
import type { Drawing, Wire } from "./drawing";
import { tinted } from "./KindIcon";
import { kindOf } from "./kinds";

function arrowhead({ arrow }: Wire): string {
  if (!arrow) return "";
  return `M${arrow.x} ${arrow.y}${arrow.pointing === "down" ? "l-4.5 -7h9z" : "l-7 -4.5v9z"}`;
}

/** All that lies under the cards. The wires of one style are one path, so that thousands cost no more than a few. */
export const Wires = memo(function Wires({ drawing, run }: { drawing: Drawing; run?: Decorations }) {
  const taken = new Set(run && drawing.wires.filter((wire) => isTaken(wire, run)));
  const lines = (wires: Wire[]) => wires.map((wire) => wire.line).join("");
  return (
    <>
      <svg className="flow-wires" aria-hidden="true">
        {drawing.frames.map(({ id, type, ...box }) => (
          <rect key={id} className="flow-frame" style={tinted(kindOf(type).color)} rx={16} {...box} />
        ))}
        {[false, true].map((lit) => {
          const wires = drawing.wires.filter((wire) => taken.has(wire) === lit);
          return (
            <g key={`${lit}`} data-taken={lit || undefined}>
              <path className="flow-line" d={lines(wires.filter((wire) => !wire.implied))} />
              <path className="flow-line" data-implied d={lines(wires.filter((wire) => wire.implied))} />
              <path className="flow-arrow" d={wires.map(arrowhead).join("")} />
            </g>
          );
        })}
      </svg>
      {drawing.captions.map(({ id, text, fallback, wire, x, y }) => (
        <span
          key={id}
          className="flow-caption"
          data-fallback={fallback || undefined}
          data-taken={taken.has(wire) || undefined}
          title={text}
          style={{ left: x, top: y }}
        >
          {text || '""'}
        </span>
      ))}
    </>
  );
});
