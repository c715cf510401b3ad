import { arrange } from "./dag";
import { type Card, CORNER, curve, type Drawing, elbow, type Gate, type Point, type Slot, type Wire } from "./drawing";
import { casesOf, type FlowSkill, type FlowTask, isFork, isLoop, isSwitch, type Path, pointer } from "./task";
import { t } from "./text";

export interface LayoutOptions {
  skills?: FlowSkill[];
  /** Leaves room for slots, and lists them. */
  editing?: boolean;
  /** The refs of wide forks to draw in full. If it is absent, no fork is folded. */
  unfolded?: ReadonlySet<string>;
}

const CARD = { width: 236, height: 58 };
const TERMINAL = { width: 84, height: 30 };
const EMPTY_SLOT = { width: 180, height: 44 };
const FRAME_PADDING = 14;
const COLUMN_GAP = 28;
const WIDEST_OPEN_FORK = 8;

/** A part of the flow that has been measured. It is entered at the top of its axis, and left at the bottom. */
interface Block {
  left: number;
  right: number;
  height: number;
  /** The ref of the card at its top. */
  entry?: string;
  /** Empty if the flow never comes out. */
  exits: Gate[];
  place(axis: number, top: number): void;
}

/** The tasks of a list, and what is needed to name them. */
interface List {
  tasks: FlowTask[] | undefined;
  path: Path;
  /** Put before each ref, inside a skill. */
  prefix: string;
  title: string;
}

/** Lays tasks out from top to bottom, with the main line at x = 0. Equal input gives an equal drawing. */
export function layOut(tasks: FlowTask[], options: LayoutOptions = {}): Drawing {
  return new Layout(options).flow(tasks);
}

const widest = (blocks: Block[], side: "left" | "right" | "height") =>
  blocks.reduce((most, block) => Math.max(most, block[side]), 0);

class Layout {
  private readonly out: Omit<Drawing, "bounds"> = { cards: [], frames: [], wires: [], captions: [], slots: [] };
  private readonly unplaced: Set<FlowSkill>;
  /** The length of the wire between two tasks, and at either end of an inner list. */
  private readonly gap: number;
  private readonly margin: number;

  constructor(private readonly options: LayoutOptions) {
    this.unplaced = new Set(options.skills);
    this.gap = options.editing ? 52 : 34;
    this.margin = options.editing ? 48 : 24;
  }

  flow(tasks: FlowTask[]): Drawing {
    const main = this.list({ tasks, path: ["tasks"], prefix: "", title: t("the workflow") }, [{ ref: "" }], this.gap);
    const end = TERMINAL.height + main.height;
    this.terminal("start", 0);
    main.place(0, TERMINAL.height);
    if (main.exits.length) {
      this.terminal("end", end);
      this.wire({ line: "", after: main.exits, arrow: { x: 0, y: end, pointing: "down" } });
    }

    const beside = [...this.unplaced].map((skill) => this.skill(skill));
    const axis = main.right + 2 * COLUMN_GAP + widest(beside, "left");
    let top = TERMINAL.height + this.gap;
    for (const block of beside) {
      block.place(axis, top);
      top += block.height + this.gap;
    }
    const right = beside.length ? axis + widest(beside, "right") : main.right;
    const height = Math.max(end + TERMINAL.height, top - this.gap);
    return { ...this.out, bounds: { x: -main.left, y: 0, width: main.left + right, height } };
  }

  private terminal(role: "start" | "end", y: number) {
    this.out.cards.push({ id: role, role, ref: "", task: {}, path: [], x: -TERMINAL.width / 2, y, ...TERMINAL });
  }

  private wire(wire: Wire): Wire {
    if (wire.after.length) this.out.wires.push(wire);
    return wire;
  }

  private descend(x: number, from: number, to: number, after: Gate[], into?: string) {
    const arrow = into === undefined ? undefined : ({ x, y: to, pointing: "down" } as const);
    this.wire({ line: elbow({ x, y: from }, { x, y: to }), after, into, arrow });
  }

  private slot(slot: Omit<Slot, "id">) {
    if (this.options.editing) this.out.slots.push({ ...slot, id: `${slot.role}${pointer([...slot.path, slot.index])}` });
  }

  /** Blocks one below the other, with a wire of the given length at either end. */
  private chain(blocks: Block[], after: Gate[], margin: number, atGap?: (i: number, middle: Point) => void): Block {
    const gapAt = (i: number) => (i === 0 || i === blocks.length ? margin : this.gap);
    return {
      left: widest(blocks, "left"),
      right: widest(blocks, "right"),
      height: blocks.reduce((sum, block, i) => sum + block.height + gapAt(i + 1), margin),
      entry: blocks[0]?.entry,
      exits: blocks.at(-1)?.exits ?? after,
      place: (x, top) => {
        let y = top;
        for (let i = 0; i <= blocks.length; i++) {
          const block = blocks[i];
          if (gapAt(i)) this.descend(x, y, y + gapAt(i), blocks[i - 1]?.exits ?? after, block?.entry);
          atGap?.(i, { x, y: y + gapAt(i) / 2 - (block ? 4 : 0) });
          block?.place(x, y + gapAt(i));
          y += gapAt(i) + (block?.height ?? 0);
        }
      },
    };
  }

  private list({ tasks: given, path, prefix, title }: List, after: Gate[], margin = this.margin): Block {
    const tasks = given ?? [];
    if (!tasks.length) {
      const slot = { role: "first", path, index: 0, where: t("to {{list}}", { list: title }) } as const;
      if (this.options.editing) return this.chain([this.vacancy(slot, after)], after, 24);
      return { ...this.chain([], after, margin), left: 56, right: 56 };
    }
    const blocks = tasks.map((task, i) => this.step(task, [...path, i], prefix));
    return this.chain(blocks, after, margin, (index, middle) => {
      const [above, below] = [tasks[index - 1], tasks[index]];
      if (isFork(above?.type) && below?.type === "JOIN") return;
      const where = above
        ? t("after {{ref}}", { ref: above.taskReferenceName })
        : t("before {{ref}}", { ref: below?.taskReferenceName });
      this.slot({ role: "step", path, index, where, ...middle });
    });
  }

  private vacancy(slot: Omit<Slot, "id" | "x" | "y">, exits: Gate[]): Block {
    const { width, height } = EMPTY_SLOT;
    const place = (x: number, top: number) =>
      this.slot({ ...slot, x, y: top + height / 2, area: { x: x - width / 2, y: top, width, height } });
    return { left: width / 2, right: width / 2, height, exits, place };
  }

  /** A task between the skills that are attached to it. */
  private step(task: FlowTask, path: Path, prefix: string, member = false): Block {
    const ref = prefix + (task.taskReferenceName ?? "");
    const attached = (side: "before" | "after") =>
      [...this.unplaced].filter((skill) => !prefix && skill[side] === ref).map((skill) => this.skill(skill));
    const before = attached("before");
    const block = this.task({ id: pointer(path), role: "task", ref, task, path, member }, prefix);
    return this.chain([...before, block, ...attached("after")], [], 0);
  }

  private skill(skill: FlowSkill): Block {
    this.unplaced.delete(skill);
    const path = ["skills", skill.id];
    const head: Head = { id: pointer(path), role: "skill", ref: skill.id, task: { type: "SKILL" }, path };
    if (!skill.tasks?.length) return this.card(head);
    const list = { tasks: skill.tasks, path: [...path, "tasks"], prefix: `${skill.id}.`, title: skill.id };
    return this.framed(head, this.list(list, [{ ref: skill.id, entered: true }]));
  }

  private task(head: Head, prefix: string): Block {
    const { task, path, ref } = head;
    const inner = (tasks: FlowTask[] | undefined, title: string, ...at: Path): List => ({
      tasks,
      path: [...path, ...at],
      prefix,
      title,
    });
    if (isSwitch(task.type)) {
      const cases = casesOf(task);
      // A DECISION falls to its default from an empty case; a SWITCH does not.
      const matches = (value: string) => cases.some(([key, tasks]) => key === value && (task.type === "SWITCH" || tasks?.length));
      const branch = (list: List, caption: string, chose: Gate["chose"], fallback = false): Branch => {
        const after = [{ ref, chose }];
        return { block: this.list(list, after), after, caption: { id: pointer(list.path), text: caption, fallback } };
      };
      return this.fanned(head, "case", [
        ...cases.map(([key, tasks]) =>
          branch(
            inner(tasks, t("case {{key}} of {{ref}}", { key, ref }), "decisionCases", key),
            key,
            (value) => value === key && matches(value),
          ),
        ),
        branch(
          inner(task.defaultCase, t("the default case of {{ref}}", { ref }), "defaultCase"),
          t("otherwise"),
          (value) => !matches(value),
          true,
        ),
      ]);
    }
    if (task.type === "FORK_JOIN") {
      const lists = task.forkTasks ?? [];
      const { unfolded } = this.options;
      const fold = unfolded && lists.length > WIDEST_OPEN_FORK ? (unfolded.has(ref) ? "open" : "folded") : undefined;
      if (fold === "folded") return this.card({ ...head, fold });
      const after = [{ ref, entered: true }];
      const branches = lists.map((tasks, i) => ({
        block: this.list(inner(tasks, t("branch {{number}} of {{ref}}", { number: i + 1, ref }), "forkTasks", i), after),
        after,
      }));
      return this.fanned({ ...head, fold }, "branch", branches);
    }
    if (isLoop(task.type)) {
      return this.framed(head, this.list(inner(task.loopOver, ref, "loopOver"), [{ ref, entered: true }]));
    }
    return task.type === "DAG" ? this.framed(head, this.members(head, prefix)) : this.card(head);
  }

  private card(head: Head): Block {
    return {
      left: CARD.width / 2,
      right: CARD.width / 2,
      height: CARD.height,
      entry: head.ref,
      exits: head.task.type === "TERMINATE" && !this.options.editing ? [] : [{ ref: head.ref }],
      place: (axis, y) => this.out.cards.push({ ...head, x: axis - CARD.width / 2, y, ...CARD }),
    };
  }

  private sideSlot({ path, ref }: Head, role: "case" | "branch" | "member", axis: number, top: number, area?: Slot["area"]) {
    const where = {
      case: t("as a new case of {{ref}}", { ref }),
      branch: t("as a new branch of {{ref}}", { ref }),
      member: t("as a new member of {{ref}}", { ref }),
    }[role];
    this.slot({ role, path, index: 0, where, x: axis + CARD.width / 2 + 20, y: top + CARD.height / 2, area });
  }

  /** A card above branches that run side by side, and meet again below. */
  private fanned(head: Head, role: "case" | "branch", branches: Branch[]): Block {
    const card = this.card(head);
    const blocks = branches.map((branch) => branch.block);
    let width = -COLUMN_GAP;
    const axes = blocks.map((block) => {
      width += COLUMN_GAP + block.left + block.right;
      return width - block.right;
    });
    const middle = ((axes[0] ?? 0) + (axes.at(-1) ?? 0)) / 2;
    // A branch near the middle gets a straight wire, and not a kink.
    const centre = axes.find((axis) => Math.abs(axis - middle) < CARD.width / 3) ?? middle;
    const split = CARD.height + 2 * CORNER;
    const start = split + (role === "case" ? 32 : CORNER);
    const merge = start + widest(blocks, "height") + CORNER;
    return {
      left: Math.max(card.left, centre),
      right: Math.max(card.right + (this.options.editing ? 32 : 0), width - centre),
      height: blocks.length ? merge + CORNER : CARD.height,
      entry: head.ref,
      exits: blocks.length ? blocks.flatMap((block) => block.exits) : card.exits,
      place: (axis, top) => {
        card.place(axis, top);
        this.sideSlot(head, role, axis, top);
        for (const [i, { block, after, caption }] of branches.entries()) {
          const x = axis + (axes[i] ?? 0) - centre;
          const line = across({ x: axis, y: top + CARD.height }, top + split, { x, y: top + start });
          const wire = this.wire({ line, after, into: block.entry });
          if (caption) this.out.captions.push({ ...caption, x, y: top + start - 10, wire });
          block.place(x, top + start);
          const from = { x, y: top + start + block.height };
          this.wire({ line: across(from, top + merge, { x: axis, y: top + merge + CORNER }), after: block.exits });
        }
      },
    };
  }

  /** A card above its body, with a frame around both. */
  private framed(head: Head, body: Block): Block {
    const card = this.card(head);
    const { type = "" } = head.task;
    const reach = Math.max(card.left, body.left) + (type === "DO_WHILE" ? 24 : 0);
    const left = reach + FRAME_PADDING;
    const right = Math.max(card.right + (type === "DAG" && this.options.editing ? 24 : 0), body.right) + FRAME_PADDING;
    const bottom = CARD.height + body.height;
    const height = bottom + (type === "DO_WHILE" ? FRAME_PADDING : 0);
    return {
      ...card,
      left,
      right,
      height,
      place: (axis, top) => {
        const box = { x: axis - left, y: top - FRAME_PADDING, width: left + right, height: height + FRAME_PADDING };
        this.out.frames.push({ id: head.id, type, ...box });
        card.place(axis, top);
        body.place(axis, top + CARD.height);
        if (type === "DAG" && head.task.tasks?.length) this.sideSlot(head, "member", axis, top, box);
        if (type !== "DO_WHILE") return;
        const [from, to] = [
          { x: axis, y: top + bottom },
          { x: axis - card.left, y: top + CARD.height / 2 },
        ];
        const line = elbow(from, { x: axis - reach, y: from.y }, { x: axis - reach, y: to.y }, to);
        this.wire({ line, after: body.exits, arrow: { ...to, pointing: "right" }, implied: true });
        this.descend(axis, top + bottom, top + height, card.exits);
      },
    };
  }

  private members({ task, path, ref }: Head, prefix: string): Block {
    const tasks = task.tasks ?? [];
    const entered = [{ ref, entered: true }];
    if (!tasks.length) return this.list({ tasks, path: [...path, "tasks"], prefix, title: ref }, entered);

    const blocks = tasks.map((member, i) => this.step(member, [...path, "tasks", i], prefix, true));
    const indexOf = new Map(tasks.map((member, i) => [member.taskReferenceName, i]));
    const { width, height, corners, links } = arrange(
      blocks.map((block, i) => ({
        width: block.left + block.right,
        height: block.height,
        needs: [...new Set(tasks[i]?.dependsOn)].map((need) => indexOf.get(need) ?? i).filter((need) => need !== i),
      })),
      this.gap + 12,
    );
    return {
      left: width / 2,
      right: width / 2,
      height,
      exits: [{ ref }],
      place: (axis, top) => {
        const moved = ({ x, y }: Point) => ({ x: axis - width / 2 + x, y: top + y });
        const placed = blocks.map((block, i) => {
          const { x, y } = moved(corners[i] as Point);
          block.place(x + block.left, y);
          return { block, top: { x: x + block.left, y }, bottom: { x: x + block.left, y: y + block.height } };
        });
        for (const { from = -1, to = -1, via } of links) {
          const [source, target] = [placed[from], placed[to]];
          const [first, last] = [source?.bottom ?? { x: axis, y: top }, target?.top ?? { x: axis, y: top + height }];
          const rows = via.map(moved).flatMap(({ x, y }) => [-0.5, 0.5].map((side) => ({ x, y: y + side * CARD.height })));
          const before = rows.at(-1) ?? first;
          const middle = { x: (before.x + last.x) / 2, y: (before.y + last.y) / 2 - 3 };
          this.wire({
            line: curve(first, ...rows, { x: last.x, y: last.y - (target ? 6 : 0) }),
            after: source?.block.exits ?? entered,
            into: target?.block.entry,
            arrow: target && { ...last, pointing: "down" },
            implied: !source || !target,
            dependency: source &&
              target && { ...middle, member: [...path, "tasks", to], on: tasks[from]?.taskReferenceName ?? "" },
          });
        }
      },
    };
  }
}

type Head = Omit<Card, "x" | "y" | "width" | "height">;

interface Branch {
  block: Block;
  after: Gate[];
  caption?: { id: string; text: string; fallback: boolean };
}

/** Down from one point to the height y, across, and down to the other. */
function across(from: Point, y: number, to: Point): string {
  return elbow(from, { x: from.x, y }, { x: to.x, y }, to);
}
