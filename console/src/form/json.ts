// JSON that survives being edited. JSON.parse would round large numbers, and move keys such as "2" to the front.
import type { Path } from "../graph/task";
import { t } from "./text";

/** A number, as it was written. */
export class Numeral {
  constructor(readonly text: string) {}
}

export type Json = null | boolean | string | Numeral | Json[] | Members;
export type Members = Map<string, Json>;

export const isNumeral = (text: string) => /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/.test(text);

/** Throws a SyntaxError for malformed text. `starts` is told where each object begins. */
export function parse(text: string, starts?: Map<Json, number>): Json {
  JSON.parse(text);
  // The text is known to be well formed, so commas and colons say nothing.
  const tokens = text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\]]|[^\s,:{}[\]]+/g);
  const next = () => tokens.next().value as RegExpExecArray;
  function read({ 0: token, index }: RegExpExecArray): Json {
    if (token === "[") {
      const items: Json[] = [];
      for (let item = next(); item[0] !== "]"; item = next()) items.push(read(item));
      return items;
    }
    if (token === "{") {
      const members: Members = new Map();
      starts?.set(members, index);
      for (let key = next()[0]; key !== "}"; key = next()[0]) members.set(JSON.parse(key), read(next()));
      return members;
    }
    return isNumeral(token) ? new Numeral(token) : JSON.parse(token);
  }
  return read(next());
}

export function parseMembers(text: string): Members {
  const value = parse(text);
  if (!(value instanceof Map)) throw new SyntaxError(t("This must be a JSON object, in braces."));
  return value;
}

/** Writes JSON on one line, or with `pretty` indented by two spaces. */
export function print(value: Json, pretty = false, margin = "\n"): string {
  if (value instanceof Numeral) return value.text;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const inner = `${margin}  `;
  const [open, close] = value instanceof Map ? "{}" : "[]";
  const parts = [...value.entries()].map(
    ([key, member]) =>
      (typeof key === "string" ? `${JSON.stringify(key)}:${pretty ? " " : ""}` : "") + print(member, pretty, inner),
  );
  return pretty && parts.length ? `${open}${inner}${parts.join(`,${inner}`)}${margin}${close}` : `${open}${parts.join()}${close}`;
}

/** Converts a literal of this program. */
export const membersOf = (literal: object) => parseMembers(JSON.stringify(literal));

export const asText = (value?: Json) => (typeof value === "string" ? value : value instanceof Numeral ? value.text : "");
export const asList = (value?: Json) => (Array.isArray(value) ? value : []);
export const asTexts = (value?: Json) => asList(value).map(asText);
export const asMembers = (value?: Json): Members => (value instanceof Map ? value : new Map());

export function getIn(value: Json | undefined, path: Path): Json | undefined {
  return path.reduce((at, key) => (typeof key === "number" ? asList(at)[key] : asMembers(at).get(key)), value);
}

/** Returns a copy with one value replaced, or removed if it is undefined. A key keeps its place. */
export function setIn<Root extends Json>(root: Root, path: Path, value: Json | undefined): Root {
  if (getIn(root, path) === value) return root;
  function set(at: Json | undefined, depth: number): Json | undefined {
    const key = path[depth];
    if (key === undefined) return value;
    const inner = set(getIn(at, [key]), depth + 1);
    if (typeof key === "number") return asList(at).toSpliced(key, 1, ...(inner === undefined ? [] : [inner]));
    const members = new Map(asMembers(at));
    if (inner === undefined) members.delete(key);
    else members.set(key, inner);
    return members;
  }
  return set(root, 0) as Root;
}

export function renameKey(members: Members, from: string, to: string): Members {
  return new Map([...members].map(([key, value]) => [key === from ? to : key, value]));
}

/** The first of stem, stem_2, stem_3 and so on that is not taken. */
export function freeName(stem: string, taken: { has(name: string): boolean }): string {
  let name = stem;
  for (let n = 2; taken.has(name); n++) name = `${stem}_${n}`;
  return name;
}
