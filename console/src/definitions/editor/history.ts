import { useReducer } from "react";
import type { Members } from "../../form/json";
import type { Edited } from "../document/edits";

export interface Revision extends Edited {
  /** The JSON as it was typed, if the document came from there. */
  text?: string;
}

interface History {
  past: Revision[];
  present: Revision;
  future: Revision[];
  /** What the last edit was part of. */
  typing?: { field: string; time: number };
}

type Action =
  | { do: "edit"; revision: Revision; typing?: History["typing"] }
  | { do: "select"; selected?: string }
  | { do: "amend"; change: (doc: Members) => Members }
  | { do: "undo" | "redo" };

const MOST_STEPS = 500;
/** Keys pressed in one field with no longer pause than this are undone together. */
const PAUSE_MILLIS = 1500;

function advance(history: History, action: Action): History {
  const { past, present, future, typing } = history;
  switch (action.do) {
    case "edit": {
      const next = action.typing;
      const continues = typing && next?.field === typing.field && next.time - typing.time < PAUSE_MILLIS;
      return {
        past: continues ? past : [...past.slice(1 - MOST_STEPS), present],
        present: action.revision,
        future: [],
        typing: next,
      };
    }
    case "select":
      return { past, future, present: { ...present, selected: action.selected } };
    case "amend": {
      const amend = ({ doc, selected }: Revision) => ({ doc: action.change(doc), selected });
      return { past: past.map(amend), present: amend(present), future: future.map(amend) };
    }
    case "undo": {
      const last = past.at(-1);
      return last ? { past: past.slice(0, -1), present: last, future: [present, ...future] } : history;
    }
    case "redo":
      return future[0] ? { past: [...past, present], present: future[0], future: future.slice(1) } : history;
  }
}

/** A document under edit, its selection, and the way back. */
export function useHistory(doc: Members) {
  const [{ past, present, future }, dispatch] = useReducer(advance, { past: [], present: { doc }, future: [] });
  return {
    ...present,
    canUndo: past.length > 0,
    canRedo: future.length > 0,
    /** Keeps the selection, unless the revision has one. `field` names what is being typed in. */
    edit(revision: Revision, field?: string) {
      if (revision.doc === present.doc) return;
      const typing = field === undefined ? undefined : { field, time: Date.now() };
      dispatch({ do: "edit", revision: { selected: present.selected, ...revision }, typing });
    },
    select: (selected?: string) => dispatch({ do: "select", selected }),
    /** Changes every revision, so that the change cannot be undone. */
    amend: (change: (doc: Members) => Members) => dispatch({ do: "amend", change }),
    undo: () => dispatch({ do: "undo" }),
    redo: () => dispatch({ do: "redo" }),
  };
}

export type Session = ReturnType<typeof useHistory>;
