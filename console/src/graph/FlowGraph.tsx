import { ReactFlowProvider } from "@xyflow/react";
import { type ReactNode, useMemo, useState } from "react";
import { Canvas } from "./Canvas";
import type { Decorations } from "./decoration";
import type { Card } from "./drawing";
import { layOut } from "./layout";
import type { FlowSkill, FlowTask } from "./task";
import { t } from "./text";

export interface FlowGraphProps {
  /** A definition's tasks. They are laid out again whenever this array or `skills` is a new one. */
  tasks: FlowTask[];
  /** In the order in which they run. One whose place is not in `tasks` is drawn beside the flow. */
  skills?: FlowSkill[];
  /**
   * By plain ref, without `__N`; a skill's by its id, and its tasks' by `<id>.<ref>`. If any has a status, the
   * graph is that of a run: the path taken is lit, and the tasks without a status are dimmed.
   */
  decorations?: Decorations;
  /** The ref to outline and keep in sight. */
  selected?: string | null;
  /** The ref to have in sight at first if none is selected, such as the task that failed. */
  reveal?: string;
  /** Called on a click or an arrow key; with null for Escape, the background, the start and the end. */
  onSelect?: (ref: string | null, task?: FlowTask) => void;
}

/** A read-only graph that fills its parent, which must have a height. A fork of over eight branches starts folded. */
export function FlowGraph({ tasks, skills, decorations, selected, reveal, onSelect }: FlowGraphProps) {
  const [unfolded, setUnfolded] = useState<ReadonlySet<string>>(new Set());
  const drawing = useMemo(() => layOut(tasks, { skills, unfolded }), [tasks, skills, unfolded]);
  const cardOf = (ref?: string | null) => (ref ? drawing.cards.find((card) => card.ref === ref) : undefined);
  const isRun = [...(decorations?.values() ?? [])].some((decoration) => decoration.status);

  function withFoldButton({ fold, ref }: Card, button: ReactNode) {
    const toggle = () => setUnfolded(new Set(fold === "open" ? [...unfolded].filter((r) => r !== ref) : [...unfolded, ref]));
    return (
      <>
        {button}
        {fold && (
          <button type="button" className="flow-fold nopan" aria-expanded={fold === "open"} onClick={toggle}>
            {fold === "open" ? t("Fold") : t("Show branches")}
          </button>
        )}
      </>
    );
  }

  return (
    <ReactFlowProvider>
      <Canvas
        drawing={drawing}
        label={t("Workflow graph")}
        decorate={(card) => decorations?.get(card.ref)}
        run={isRun ? decorations : undefined}
        selected={cardOf(selected)}
        opening={cardOf(reveal)}
        onSelect={(card) => onSelect?.(card?.ref || null, card?.ref ? card.task : undefined)}
        dress={withFoldButton}
      />
    </ReactFlowProvider>
  );
}
