import { type Json, Numeral, parse, print } from "./json";
import { t } from "./text";

export interface Shape {
  name: string;
  holds: (value: Json) => boolean;
  blank: Json;
}

export const shapes: Shape[] = [
  { name: t("Text"), holds: (value) => typeof value === "string", blank: "" },
  { name: t("Number"), holds: (value) => value instanceof Numeral, blank: new Numeral("0") },
  { name: t("Yes/no"), holds: (value) => typeof value === "boolean", blank: false },
  { name: t("List"), holds: Array.isArray, blank: [] },
  { name: t("Object"), holds: (value) => value instanceof Map, blank: new Map() },
  { name: t("Null"), holds: (value) => value === null, blank: null },
];

function spelledBy(text: string): Json | undefined {
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}

/** The same value in another shape, or undefined if any of it would be lost. */
export function reshape(value: Json, { holds, blank }: Shape): Json | undefined {
  const spelled = typeof value === "string" ? spelledBy(value) : undefined;
  const only = Array.isArray(value) && value.length === 1 ? value[0] : undefined;
  const same = [value, spelled, only].find((reading) => reading !== undefined && holds(reading));
  if (same !== undefined) return same;
  if (value === null || value === "") return blank;
  if (blank === "") return print(value);
  if (shapes.some((shape) => print(shape.blank) === print(value))) return blank;
  return Array.isArray(blank) ? [value] : undefined;
}
