import "./editor.css";
import { Code, Tabs } from "@mantine/core";
import { ReactFlowProvider } from "@xyflow/react";
import { type KeyboardEvent, useRef, useState } from "react";
import { announce, neutral } from "../../api";
import { focusCard } from "../../graph/Canvas";
import type { Slot } from "../../graph/drawing";
import { pointer } from "../../graph/task";
import { accepts, canMove, duplicate, type Edited, insert, move, placeAfter, remove, shift } from "../document/edits";
import { isMember, stepAt, stepsOf } from "../document/steps";
import { rich, t } from "../text";
import { Board, type Dragged } from "./Board";
import { useDrawing } from "./drawing";
import { useFindings } from "./findings";
import type { Session } from "./history";
import { Inspector } from "./Inspector";
import { JsonPane, type Malformed } from "./JsonPane";
import { Palette } from "./Palette";
import { AddDialog, MoveDialog } from "./PlaceDialogs";
import { Problems } from "./Problems";
import type { Template } from "./templates";

interface Props {
  session: Session;
  /** Whether the form may be left, which would drop any text that it refuses. */
  mended: () => boolean;
  malformed?: Malformed;
  onMalformed: (malformed?: Malformed) => void;
}

/** The palette, the board and the side panel. While the JSON is malformed, only the JSON can be edited. */
export function Workbench({ session, mended, malformed, onMalformed }: Props) {
  const { doc, selected, edit } = session;
  const step = stepAt(doc, selected);
  const drawing = useDrawing(doc.get("tasks"));
  const empty = stepsOf(doc).length === 0;
  const review = useFindings(doc);
  // An empty workflow is invalid, but that is no way to greet its author.
  const findings = (!empty && review.findings) || [];

  const root = useRef<HTMLDivElement>(null);
  const [tab, setTab] = useState<string | null>("form");
  const [dragged, setDragged] = useState<Dragged>();
  const [dialog, setDialog] = useState<Slot | "move">();

  /** Waits a frame, for the card may not be drawn yet. */
  const focus = (id = "start") => requestAnimationFrame(() => focusCard(root.current, id));

  function apply(edited?: Edited, dropsForm = false) {
    if (edited && (dropsForm || mended())) edit(edited);
    setDialog(undefined);
    focus((edited ?? session).selected);
  }

  /** Where a task goes unless it is told: into the selected one if that is empty, else after it, else at the end. */
  function nextSlot(): Slot {
    const { slots } = drawing;
    const at = (path: string, index?: number) =>
      slots.findLast((slot) => pointer(slot.path) === path && (index ?? slot.index) === slot.index);
    const vacancy = step && slots.find((slot) => slot.role === "first" && pointer(slot.path).startsWith(`${step.id}/`));
    const after = step && (isMember(step) ? at(step.parent?.id ?? "") : at(pointer(step.list), placeAfter(doc, step).index));
    return (vacancy ?? after ?? at("/tasks", selected === "start" ? 0 : undefined)) as Slot;
  }

  function add(slot: Slot, template: Template) {
    if (accepts(slot, template.type)) apply(insert(doc, slot, template.tasks));
    else announce(neutral(t("A DAG cannot hold a fork or a join. Draw dependencies instead.")));
  }

  const commands = {
    move: () => step && setDialog("move"),
    duplicate: () => step && apply(duplicate(doc, step)),
    remove: () => step && apply(remove(doc, step), true),
  };

  function openForm() {
    setTab("form");
    requestAnimationFrame(() => root.current?.querySelector<HTMLElement>(".properties input")?.focus());
  }

  function pressOnBoard(event: KeyboardEvent) {
    const card = (event.target as HTMLElement).dataset.card;
    if (!card || event.ctrlKey || event.metaKey) return;
    const key = (event.altKey ? "alt+" : "") + event.key.toLowerCase();
    const keys = new Map<string, () => void>([
      ["a", () => setDialog(nextSlot())],
      ["m", commands.move],
      ["d", commands.duplicate],
      ["delete", commands.remove],
      ["backspace", commands.remove],
      ["alt+arrowup", () => step && apply(shift(doc, step, -1))],
      ["alt+arrowdown", () => step && apply(shift(doc, step, 1))],
    ]);
    if (card === selected) keys.set("enter", openForm);
    if (!keys.has(key)) return;
    event.preventDefault();
    keys.get(key)?.();
  }

  function pressInForm({ key, target, nativeEvent }: KeyboardEvent) {
    const closesSomething = (target as HTMLElement).closest("[data-expanded], [role=menu]");
    if (key === "Escape" && !closesSomething && !nativeEvent.isComposing) focus(selected);
  }

  return (
    <div className="workbench panel" data-tab={tab} ref={root}>
      <div className="workbench-palette" inert={malformed !== undefined}>
        <Palette
          label={t("Palette")}
          onPick={(template) => add(nextSlot(), template)}
          onDrag={(template) => setDragged(template && { template })}
        />
      </div>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: it takes the keys pressed on the cards within */}
      <div className="workbench-board" inert={malformed !== undefined} onKeyDown={pressOnBoard}>
        <ReactFlowProvider>
          <Board
            session={session}
            drawing={drawing}
            findings={findings}
            dragged={dragged}
            onDrag={setDragged}
            onDrop={apply}
            onAdd={setDialog}
          />
        </ReactFlowProvider>
        {empty ? (
          <p className="first-steps">
            {rich(
              "Drag an operator or a task from the left. To use one task's result in another, type {{opening}} in any field.",
              { opening: <Code>{"${"}</Code> },
            )}
          </p>
        ) : (
          <Problems
            {...review}
            onPick={(finding) => {
              session.select(finding.step?.id);
              openForm();
            }}
          />
        )}
      </div>
      <Tabs className="workbench-side" value={tab} onChange={(chosen) => mended() && setTab(chosen)} keepMounted={false}>
        <Tabs.List px="xs">
          <Tabs.Tab value="form" disabled={malformed !== undefined}>
            {t("Properties")}
          </Tabs.Tab>
          <Tabs.Tab value="json">JSON</Tabs.Tab>
        </Tabs.List>
        <Tabs.Panel value="form" onKeyDownCapture={pressInForm}>
          <Inspector session={session} step={step} findings={findings} commands={commands} />
        </Tabs.Panel>
        <Tabs.Panel value="json">
          <JsonPane session={session} step={step} malformed={malformed} onMalformed={onMalformed} />
        </Tabs.Panel>
      </Tabs>
      {dialog && dialog !== "move" && <AddDialog slots={drawing.slots} initial={dialog} onAdd={add} onClose={() => apply()} />}
      {dialog === "move" && step && (
        <MoveDialog
          name={step.ref}
          slots={drawing.slots.filter((slot) => canMove(doc, step, slot))}
          onMove={(slot) => apply(move(doc, step, slot))}
          onClose={() => apply()}
        />
      )}
    </div>
  );
}
