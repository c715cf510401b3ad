import type { FlowTask, Path } from "./task";

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

/** A task, a skill, or the start or end of the flow. */
export interface Card extends Box {
  id: string;
  role: "task" | "skill" | "start" | "end";
  /** Empty for the start and the end. */
  ref: string;
  task: FlowTask;
  path: Path;
  /** Whether it is a member of a DAG. */
  member?: boolean;
  /** Set on a fork that is wide enough to fold. */
  fold?: "folded" | "open";
}

/** The outline around a loop, a DAG or a skill. */
export interface Frame extends Box {
  id: string;
  type: string;
}

/** Something that the flow passes: the end of a task, or one choice of a switch. The start has an empty ref. */
export interface Gate {
  ref: string;
  /** The flow passes as soon as the task begins, as it does into a loop's body. */
  entered?: boolean;
  chose?: (value: string) => boolean;
}

export interface Wire {
  /** An SVG path. */
  line: string;
  /** The flow takes this wire once it has passed any of these and reached `into`. */
  after: Gate[];
  into?: string;
  arrow?: Point & { pointing: "down" | "right" };
  /** Drawn dashed: a loop's way back, or the way into or out of a DAG. */
  implied?: boolean;
  /** Set if it stands for an entry of `dependsOn`. */
  dependency?: Point & { member: Path; on: string };
}

/** The name of a case, on its wire. */
export interface Caption extends Point {
  id: string;
  text: string;
  fallback: boolean;
  wire: Wire;
}

/** Where a task can be put: at an index of a list, or in a new branch, case or member of the task at `path`. */
export interface Slot extends Point {
  id: string;
  role: "step" | "first" | "branch" | "case" | "member";
  path: Path;
  index: number;
  /** Such as "after charge", to name the slot for those who cannot see it. */
  where: string;
  /** Dropping anywhere in here counts, too. */
  area?: Box;
}

export interface Drawing {
  /** In the order of the definition. */
  cards: Card[];
  frames: Frame[];
  wires: Wire[];
  captions: Caption[];
  slots: Slot[];
  bounds: Box;
}

export const CORNER = 10;

/** A line through points that share an x or a y in turn, with round corners. */
export function elbow(...points: Point[]): string {
  const toward = (from: Point, to: Point) => {
    const length = Math.hypot(to.x - from.x, to.y - from.y) || 1;
    const share = Math.min(CORNER, length) / length;
    return `${from.x + (to.x - from.x) * share} ${from.y + (to.y - from.y) * share}`;
  };
  return points
    .map((point, i) => {
      const [before, after] = [points[i - 1], points[i + 1]];
      if (!before) return `M${point.x} ${point.y}`;
      if (!after) return `L${point.x} ${point.y}`;
      return `L${toward(point, before)}Q${point.x} ${point.y} ${toward(point, after)}`;
    })
    .join("");
}

/** A curve that passes each point going straight down. */
export function curve(...points: Point[]): string {
  return points
    .map((point, i) => {
      const before = points[i - 1];
      if (!before) return `M${point.x} ${point.y}`;
      const middle = (before.y + point.y) / 2;
      return `C${before.x} ${middle} ${point.x} ${middle} ${point.x} ${point.y}`;
    })
    .join("");
}
