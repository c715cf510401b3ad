import "@xyflow/react/base.css";
import "./graph.css";
import { ActionIcon } from "@mantine/core";
import { IconMaximize, IconMinus, IconPlus } from "@tabler/icons-react";
import {
  Background,
  type Node,
  type NodeProps,
  Panel,
  ReactFlow,
  type ReactFlowProps,
  useReactFlow,
  ViewportPortal,
} from "@xyflow/react";
import { createContext, type KeyboardEvent, type ReactNode, use, useMemo } from "react";
import { MIN_ZOOM, neighbour, useCamera } from "./camera";
import type { Decoration, Decorations } from "./decoration";
import type { Card, Drawing } from "./drawing";
import { TaskCard } from "./TaskCard";
import { t } from "./text";
import { Wires } from "./Wires";

interface Props {
  drawing: Drawing;
  label: string;
  decorate?: (card: Card) => Decoration | undefined;
  /** The decorations of a run, which light the wires that it took and dim what it did not reach. */
  run?: Decorations;
  selected?: Card;
  /** In sight at first, unless another is selected. */
  opening?: Card;
  onSelect?: (card: Card | undefined) => void;
  /** Puts more around a card's button. */
  dress?: (card: Card, button: ReactNode) => ReactNode;
  flowProps?: Pick<ReactFlowProps, "onConnect" | "isValidConnection" | "onConnectEnd">;
  /** Drawn in the graph's coordinates. */
  children?: ReactNode;
}

const RenderCard = createContext<(card: Card) => ReactNode>(() => null);
const nodeTypes = { card: ({ data }: NodeProps<Node<{ card: Card }>>) => use(RenderCard)(data.card) };

/** A drawing that can be panned, zoomed and walked with the arrow keys. It needs a ReactFlowProvider. */
export function Canvas({ drawing, label, decorate, run, selected, opening, onSelect, dress, flowProps, children }: Props) {
  const flow = useReactFlow();
  const camera = useCamera(drawing.bounds, selected, opening);
  const nodes = useMemo(
    () =>
      drawing.cards.map((card) => {
        const { id, x, y, width, height } = card;
        return { id, type: "card", position: { x, y }, width, height, data: { card } };
      }),
    [drawing],
  );

  function walk(event: KeyboardEvent<HTMLElement>, from: Card) {
    if (event.key === "Escape") onSelect?.(undefined);
    if (!event.key.startsWith("Arrow") || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const next = neighbour(drawing.cards, from, event.key);
    if (!next) return;
    focusCard(event.currentTarget.closest(".flow"), next.id);
    onSelect?.(next);
  }

  function renderCard(card: Card) {
    const button = (
      <TaskCard
        card={card}
        decoration={decorate?.(card)}
        aria-pressed={card === selected}
        tabIndex={card === (selected ?? drawing.cards[0]) ? 0 : -1}
        onClick={() => onSelect?.(card)}
        onKeyDown={(event) => walk(event, card)}
        onFocus={(event) => event.target.matches(":focus-visible") && camera.show(card)}
      />
    );
    return dress ? dress(card, button) : button;
  }

  return (
    <section className="flow" aria-label={label} data-run={run ? true : undefined} data-aimed={camera.aimed}>
      <RenderCard value={renderCard}>
        <ReactFlow
          nodes={nodes}
          nodeTypes={nodeTypes}
          nodesDraggable={false}
          nodesFocusable={false}
          elementsSelectable={false}
          disableKeyboardA11y
          deleteKeyCode={null}
          selectionKeyCode={null}
          panActivationKeyCode={null}
          panOnScroll
          zoomOnDoubleClick={false}
          minZoom={MIN_ZOOM}
          maxZoom={1.5}
          onPaneClick={() => onSelect?.(undefined)}
          proOptions={{ hideAttribution: true }}
          {...flowProps}
        >
          <Background gap={20} size={1.2} />
          <ViewportPortal>
            <Wires drawing={drawing} run={run} />
            {children}
          </ViewportPortal>
          <Panel position="bottom-left">
            <ActionIcon.Group>
              <ActionIcon variant="default" aria-label={t("Zoom out")} onClick={() => flow.zoomOut({ duration: 120 })}>
                <IconMinus size={15} />
              </ActionIcon>
              <ActionIcon variant="default" aria-label={t("Zoom in")} onClick={() => flow.zoomIn({ duration: 120 })}>
                <IconPlus size={15} />
              </ActionIcon>
              <ActionIcon variant="default" aria-label={t("Show the whole graph")} onClick={camera.fit}>
                <IconMaximize size={15} />
              </ActionIcon>
            </ActionIcon.Group>
          </Panel>
        </ReactFlow>
      </RenderCard>
    </section>
  );
}

export function focusCard(within: Element | null, id: string) {
  within?.querySelector<HTMLElement>(`[data-card="${CSS.escape(id)}"]`)?.focus({ preventScroll: true });
}
