import { Graph, layout } from "@dagrejs/dagre";
import { useMemo } from "react";
import type { Board, Cell, Needs } from "./board";
import { markOf, standingOf } from "./Mark";
import { t } from "./text";

const CARD = { width: 180, height: 34 };

function layOut(graph: Needs[]) {
  const web = new Graph().setGraph({ rankdir: "LR", nodesep: 12, ranksep: 56, marginx: 20, marginy: 20 });
  for (const { workflowName, needs } of graph) {
    for (const name of [workflowName, ...needs]) web.setNode(name, { ...CARD });
    for (const need of needs) web.setEdge(need, workflowName, {});
  }
  layout(web);
  const lineOf = (points: { x: number; y: number }[]) => `M${points.map(({ x, y }) => `${x},${y}`).join("L")}`;
  return {
    size: { width: web.graph().width, height: web.graph().height },
    cards: web
      .nodes()
      .map((name) => ({ name, left: web.node(name).x - CARD.width / 2, top: web.node(name).y - CARD.height / 2 })),
    wires: web.edges().map((edge) => ({ from: edge.v, to: edge.w, line: lineOf(web.edge(edge).points) })),
  };
}

interface Props {
  graph: Needs[];
  board: Board;
  /** The one whose runs mark the cards. */
  partition: string;
  selected?: string;
  onSelect: (cell: Cell) => void;
}

/** Which workflow needs which. An arrow leads from a workflow to those that await it. */
export default function Web({ graph, board, partition, selected, onSelect }: Props) {
  const { size, cards, wires } = useMemo(() => layOut(graph), [graph]);
  return (
    <section className="nights" aria-label={t("Which workflow needs which")}>
      <div className="web" style={size}>
        <svg {...size} aria-hidden="true">
          <marker id="web-arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto">
            <path d="M0,0L8,4L0,8z" />
          </marker>
          {wires.map(({ from, to, line }) => (
            <path
              key={JSON.stringify([from, to])}
              d={line}
              className="web-wire"
              markerEnd="url(#web-arrow)"
              data-selected={from === selected || to === selected || undefined}
            />
          ))}
        </svg>
        {cards.map(({ name, ...corner }) => {
          const run = board.runs.get(name)?.get(partition);
          return (
            <button
              key={name}
              type="button"
              className="web-card"
              style={{ ...CARD, ...corner }}
              title={`${name} ${partition}: ${standingOf(run)}`}
              aria-pressed={name === selected}
              onClick={() => onSelect({ workflow: name, partition })}
            >
              <span {...markOf(run)} role="img" aria-label={standingOf(run)} />
              <span className="clip">{name}</span>
            </button>
          );
        })}
      </div>
    </section>
  );
}
