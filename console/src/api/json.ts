import { t } from "./text";

declare global {
  interface JSON {
    rawJSON(text: string): unknown;
    isRawJSON(value: unknown): value is { rawJSON: string };
  }
}

export type JsonObject = Record<string, unknown>;

/** Parses JSON. A number that a double would change, such as a 64-bit id, stays as its text, and is written back as it came. */
export function parseJson(text: string): unknown {
  return JSON.parse(text, (_key, value, context?: { source?: string }) =>
    typeof value === "number" && context?.source && context.source !== String(value) ? JSON.rawJSON(context.source) : value,
  );
}

export const formatJson = (value: unknown) => JSON.stringify(value, null, 2) ?? "";

/** Parses text that must hold an object, and says so when it does not. */
export function parseObject(text: string): JsonObject {
  const value = parseJson(text);
  if (!text.trimStart().startsWith("{")) throw new SyntaxError(t("This must be a JSON object, in braces."));
  return value as JsonObject;
}
