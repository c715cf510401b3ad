import { createContext, use, useEffect, useId, useState } from "react";
import { plainly, type ValidationError } from "../api";
import type { Path } from "../graph/task";

/** What a form and the inputs inside it know of each other. */
export interface FormState {
  /** The inputs that hold text which cannot be taken. Nothing may be saved while there is one. */
  refusing: Set<string>;
  /** What the server found wrong with the content as it is now. */
  faults: ValidationError[];
}

export const FormContext = createContext<FormState | undefined>(undefined);

export const useRefusing = () => useState(() => new Set<string>())[0];

/** Blocks the form around an input for as long as the input refuses its text. */
export function useBlock(refused: boolean) {
  const refusing = use(FormContext)?.refusing;
  const id = useId();
  useEffect(() => {
    if (!refused) return;
    refusing?.add(id);
    return () => void refusing?.delete(id);
  }, [refusing, id, refused]);
}

const isWithin = (path: string, outer: string) => path === outer || path.startsWith(`${outer}.`) || path.startsWith(`${outer}[`);

/** What is wrong at or below some paths, as an input's error. */
export function faultAt(faults: ValidationError[], ...paths: string[]): string | undefined {
  const here = faults.filter(({ path }) => paths.some((outer) => isWithin(path, outer)));
  return here.map(({ message }) => plainly(message)).join("; ") || undefined;
}

/** Writes a path as the server does, as in actions[0].name. */
export const serverPath = (path: Path) =>
  path.map((key, i) => (typeof key === "number" ? `[${key}]` : i ? `.${key}` : key)).join("");

/** Gives Fields the server's faults for the object at a path of the form's document. */
export function useErrorAt(base: Path = []) {
  const faults = use(FormContext)?.faults ?? [];
  return (at: Path) => faultAt(faults, serverPath([...base, ...at]));
}

/** Moves the focus to the first input that is at fault, and returns it. */
export function focusFault(within: ParentNode | null) {
  const input = within?.querySelector<HTMLElement>("[aria-invalid=true]");
  input?.closest("details")?.setAttribute("open", "");
  input?.focus();
  return input;
}
