import { IconPlus, IconX } from "@tabler/icons-react";
import { Handle, Position, useReactFlow } from "@xyflow/react";
import { type DragEvent, type ReactNode, useState } from "react";
import { announce, failed } from "../../api";
import { Canvas } from "../../graph/Canvas";
import type { Decoration } from "../../graph/decoration";
import type { Box, Card, Drawing, Point, Slot } from "../../graph/drawing";
import { pointer } from "../../graph/task";
import { accepts, canDepend, canMove, type Edited, insert, move, setDependency } from "../document/edits";
import { type Step, stepAt } from "../document/steps";
import { t } from "../text";
import { type Finding, isAbout, sentence } from "./findings";
import type { Session } from "./history";
import { countOf, severityColor } from "./Problems";
import type { Template } from "./templates";

export type Dragged = { template: Template } | { step: Step };

/** How far from a slot a drop still counts, and how near a drop counts as anywhere in a slot's area. */
const [REACH, IN_AREA] = [260, 60];
/** Dragging within this many pixels of the board's edge pans it. */
const PAN_EDGE = 44;

const contains = (box: Box, { x, y }: Point) => x >= box.x && x <= box.x + box.width && y >= box.y && y <= box.y + box.height;

function nearest(slots: Slot[], point: Point): Slot | undefined {
  const distance = (slot: Slot) =>
    Math.min(Math.hypot(slot.x - point.x, slot.y - point.y), slot.area && contains(slot.area, point) ? IN_AREA : Infinity);
  return slots.filter((slot) => distance(slot) < REACH).sort((a, b) => distance(a) - distance(b))[0];
}

interface Props {
  session: Session;
  drawing: Drawing;
  findings: Finding[];
  dragged?: Dragged;
  onDrag: (dragged?: Dragged) => void;
  onDrop: (edited: Edited) => void;
  onAdd: (slot: Slot) => void;
}

/** The graph, with places to drop tasks and dots from which to draw dependencies. */
export function Board({ session, drawing, findings, dragged, onDrag, onDrop, onAdd }: Props) {
  const { doc, edit } = session;
  const flow = useReactFlow();
  const [hovered, setHovered] = useState<string>();

  const takes = (slot: Slot) =>
    dragged !== undefined && ("step" in dragged ? canMove(doc, dragged.step, slot) : accepts(slot, dragged.template.type));

  /** A slot that refuses the task is not passed over for a farther one, so a task let go where it was stays there. */
  function slotUnder(event: DragEvent) {
    const slot = nearest(drawing.slots, flow.screenToFlowPosition({ x: event.clientX, y: event.clientY }));
    return slot && takes(slot) ? slot : undefined;
  }

  function hover(event: DragEvent) {
    if (!dragged) return;
    event.preventDefault();
    setHovered(slotUnder(event)?.id);
    const { left, right, top, bottom } = event.currentTarget.getBoundingClientRect();
    const pull = (at: number, low: number, high: number) => (at < low + PAN_EDGE ? 10 : at > high - PAN_EDGE ? -10 : 0);
    const { x, y, zoom } = flow.getViewport();
    const { bounds } = drawing;
    const [dx, dy] = [pull(event.clientX, left, right), pull(event.clientY, top, bottom)];
    // It pans only towards a part of the graph that is out of sight.
    const hidden = (move: number, start: number, size: number, window: number) =>
      (move > 0 ? start < PAN_EDGE : start + size * zoom > window - PAN_EDGE) ? move : 0;
    flow.setViewport({
      zoom,
      x: x + hidden(dx, x + bounds.x * zoom, bounds.width, right - left),
      y: y + hidden(dy, y + bounds.y * zoom, bounds.height, bottom - top),
    });
  }

  function drop(event: DragEvent) {
    event.preventDefault();
    const slot = slotUnder(event);
    if (slot && dragged) onDrop("step" in dragged ? move(doc, dragged.step, slot) : insert(doc, slot, dragged.template.tasks));
    setHovered(undefined);
    onDrag();
  }

  function decorate({ id, ref }: Card): Decoration | undefined {
    const own = findings.filter((finding) => isAbout(finding, id, ref));
    if (!own[0]) return undefined;
    const badge = { label: countOf(own), title: own.map(sentence).join("\n"), color: severityColor[own[0].severity] };
    return { finding: own[0].severity, badges: [badge] };
  }

  function dress(card: Card, button: ReactNode) {
    if (card.role !== "task") return button;
    const lift = (event: DragEvent) => {
      const step = stepAt(doc, card.id);
      event.dataTransfer.setData("application/x-attacca-task", card.id);
      onDrag(step && { step });
    };
    const lifted = dragged && "step" in dragged && dragged.step.id === card.id;
    return (
      <>
        {/* biome-ignore lint/a11y/noStaticElementInteractions: the button inside has keys that do the same */}
        <div className="grip nopan" draggable data-lifted={lifted || undefined} onDragStart={lift} onDragEnd={() => onDrag()}>
          {button}
        </div>
        {card.member && (
          <>
            <Handle type="target" position={Position.Top} className="landing" isConnectableStart={false} />
            <Handle
              type="source"
              position={Position.Bottom}
              className="dot"
              title={t("Drag to a task that must wait for this one")}
            />
          </>
        )}
      </>
    );
  }

  function link({ source, target }: { source: string; target: string }) {
    const [need, member] = [stepAt(doc, source), stepAt(doc, target)];
    return need && member && canDepend(doc, member, need) ? { need, member } : undefined;
  }

  function explainRefusal(source?: string, target?: string) {
    const [need, member] = [stepAt(doc, source), stepAt(doc, target)];
    if (!need || !member || need === member) return;
    const refs = { need: need.ref, member: member.ref };
    const cycle = t("{{need}} already waits for {{member}}, so this would make a cycle.", refs);
    announce(failed(need.list === member.list ? cycle : t("{{need}} and {{member}} are not in the same DAG.", refs)));
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: each slot is also a button
    <div
      className="board"
      data-dragging={dragged && true}
      onDragEnter={hover}
      onDragOver={hover}
      onDrop={drop}
      onDragLeave={(event) => event.currentTarget.contains(event.relatedTarget as Node) || setHovered(undefined)}
    >
      <Canvas
        drawing={drawing}
        label={t("Workflow graph")}
        decorate={decorate}
        selected={drawing.cards.find((card) => card.id === session.selected)}
        onSelect={(card) => session.select(card?.id)}
        dress={dress}
        flowProps={{
          isValidConnection: (ends) => link(ends) !== undefined,
          onConnectEnd: (_, { isValid, fromNode, toNode }) => isValid || explainRefusal(fromNode?.id, toNode?.id),
          onConnect(ends) {
            const made = link(ends);
            if (made) edit({ doc: setDependency(doc, made.member, made.need.ref, true) });
          },
        }}
      >
        {drawing.slots.map((slot) => (
          <button
            key={slot.id}
            type="button"
            className="slot nopan"
            tabIndex={-1}
            aria-label={t("Add a task {{where}}", { where: slot.where })}
            title={t("Add a task {{where}}", { where: slot.where })}
            data-role={slot.role}
            data-open={takes(slot) || undefined}
            data-hovered={(dragged && slot.id === hovered) || undefined}
            style={{ left: slot.x, top: slot.y }}
            onClick={() => onAdd(slot)}
          >
            <IconPlus size={13} stroke={2.4} />
            {slot.role === "first" && t("Drop a task here")}
          </button>
        ))}
        {drawing.wires.map(({ dependency }) => {
          const member = dependency && stepAt(doc, pointer(dependency.member));
          if (!member) return null;
          const label = t("Stop {{member}} waiting for {{need}}", { member: member.ref, need: dependency.on });
          return (
            <button
              key={`${member.id} ${dependency.on}`}
              type="button"
              className="cut nopan"
              tabIndex={-1}
              aria-label={label}
              title={label}
              data-shown={member.id === session.selected || undefined}
              style={{ left: dependency.x, top: dependency.y }}
              onClick={() => edit({ doc: setDependency(doc, member, dependency.on, false) })}
            >
              <IconX size={11} stroke={2.6} />
            </button>
          );
        })}
      </Canvas>
    </div>
  );
}
