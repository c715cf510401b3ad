import { Graph, layout } from "@dagrejs/dagre";
import type { Point } from "./drawing";

interface Member {
  width: number;
  height: number;
  /** The indexes of the members that it waits for. */
  needs: number[];
}

/** An edge between two members. One without `from` starts the DAG, and one without `to` ends it. */
interface Link {
  from?: number;
  to?: number;
  /** Where it crosses the rows between them. */
  via: Point[];
}

export interface Arrangement {
  width: number;
  height: number;
  /** The top left corner of each member. */
  corners: Point[];
  links: Link[];
}

/** Puts each member of a DAG below those it needs. Cycles are drawn as well as they can be. */
export function arrange(members: Member[], rowGap: number): Arrangement {
  const graph = new Graph().setGraph({ nodesep: 28, edgesep: 20, ranksep: rowGap });
  const needed = new Set(members.flatMap((member) => member.needs));
  const links = members.flatMap(({ needs }, i): Omit<Link, "via">[] => [
    ...(needs.length ? needs.map((from) => ({ from, to: i })) : [{ to: i }]),
    ...(needed.has(i) ? [] : [{ from: i }]),
  ]);
  const ends = (link: Omit<Link, "via">) => ({ v: `${link.from ?? "start"}`, w: `${link.to ?? "end"}` });

  graph.setNode("start", { width: 1, height: 0 }).setNode("end", { width: 1, height: 0 });
  for (const [i, { width, height }] of members.entries()) graph.setNode(`${i}`, { width, height });
  // Heavy edges are kept short, which holds each member as high as it can start.
  const weightOf = ({ from, to }: Omit<Link, "via">) => (from === undefined ? 16 : to === undefined ? 1 : 4);
  for (const link of links) graph.setEdge(ends(link), { weight: weightOf(link) });
  layout(graph);

  return {
    width: graph.graph().width,
    height: graph.graph().height,
    corners: members.map(({ width, height }, i) => {
      const centre: Point = graph.node(`${i}`);
      return { x: centre.x - width / 2, y: centre.y - height / 2 };
    }),
    links: links.map((link) => {
      // After its first point, an edge has one between each two rows and one in each row.
      const points: Point[] = graph.edge(ends(link)).points;
      return { ...link, via: points.slice(1, -1).filter((_, i) => i % 2 === 1) };
    }),
  };
}
