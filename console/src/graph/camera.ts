import { useReactFlow, useViewportStore } from "@xyflow/react";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import type { Box, Card } from "./drawing";

const MARGIN = 36;
/** Below this the cards cannot be read, so a graph opens on a part of itself instead. */
const READABLE_ZOOM = 0.7;
export const MIN_ZOOM = 0.1;

/** The shortest move that brings a span into a window. */
const nudge = (from: number, size: number, window: number) => Math.max(MARGIN - from, Math.min(0, window - MARGIN - from - size));

/** Opens on the drawing, with the selected card or else `opening` in sight, and then follows the selection. */
export function useCamera(bounds: Box, selected?: Card, opening?: Card) {
  const flow = useReactFlow();
  const width = useViewportStore((state) => state.width);
  const height = useViewportStore((state) => state.height);
  const [aimed, setAimed] = useState(false);

  function framing(leastZoom: number) {
    const across = (width - 2 * MARGIN) / bounds.width;
    const whole = Math.min(1, across, (height - 2 * MARGIN) / bounds.height);
    const zoom = whole >= leastZoom ? whole : Math.max(leastZoom, Math.min(across, 0.9));
    const middle = bounds.width * zoom > width ? 0 : bounds.x + bounds.width / 2;
    return { zoom, x: width / 2 - middle * zoom, y: MARGIN };
  }

  function showing(box: Box, { x, y, zoom } = flow.getViewport()) {
    return {
      zoom,
      x: x + nudge(x + box.x * zoom, box.width * zoom, width),
      y: y + nudge(y + box.y * zoom, box.height * zoom + MARGIN, height),
    };
  }

  const lastWidth = useRef(0);
  const aim = useEffectEvent((newWidth: number) => {
    const view = aimed ? flow.getViewport() : framing(READABLE_ZOOM);
    // What was in the middle stays there when a side panel takes or gives room.
    if (aimed) view.x += (newWidth - lastWidth.current) / 2;
    lastWidth.current = newWidth;
    const subject = selected ?? (aimed ? undefined : opening);
    // What follows the subject matters too, so the first view leaves room below it.
    const room = aimed ? 0 : height / 4 / view.zoom;
    flow.setViewport(subject ? showing({ ...subject, height: subject.height + room }, view) : view);
    setAimed(true);
  });
  const ready = flow.viewportInitialized && width > 0 && height > 0;
  const selectedId = selected?.id;
  useEffect(() => {
    if (ready && (selectedId || width !== lastWidth.current)) aim(width);
  }, [ready, selectedId, width]);

  return {
    aimed,
    fit: () => flow.setViewport(framing(MIN_ZOOM), { duration: 200 }),
    show: (box: Box) => flow.setViewport(showing(box)),
  };
}

/** The card to which an arrow key leads. */
export function neighbour(cards: Card[], from: Card, key: string): Card | undefined {
  const sign = key === "ArrowDown" || key === "ArrowRight" ? 1 : -1;
  const vertical = key === "ArrowDown" || key === "ArrowUp";
  let best: Card | undefined;
  let least = Number.POSITIVE_INFINITY;
  for (const card of cards) {
    const [dx, dy] = [card.x + card.width / 2 - from.x - from.width / 2, card.y - from.y];
    const [ahead, aside] = vertical ? [dy * sign, Math.abs(dx) / 20] : [dx * sign, Math.abs(dy) * 3];
    if (ahead > 1 && ahead + aside < least) [best, least] = [card, ahead + aside];
  }
  return best;
}
