import { parseJson } from "./json";
import { apiKey } from "./key";
import { apiAddress } from "./namespace";
import { t } from "./text";
import type { Schema, ValidationError } from "./types";

/** A refusal by the server. Status 0 means that it could not be reached. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly validationErrors: ValidationError[] = [],
  ) {
    super(message);
  }
}

export type Query = Record<string, string | number | boolean | null | undefined>;

interface Options {
  /** Empty values are left out. */
  query?: Query;
  body?: unknown;
  signal?: AbortSignal;
}

/** A template tag that escapes each value as one segment of a path: path`/workflow/${id}/pause`. */
export function path(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw({ raw: parts }, ...values.map(encodeURIComponent));
}

export function queryString(query: Query = {}): string {
  const pairs = Object.entries(query).flatMap(([name, value]) => (value == null || value === "" ? [] : [[name, String(value)]]));
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

/** Longer than the server makes a read wait for memory. */
const READ_TIMEOUT = 45_000;

/** Sends JSON text to a route under /api and returns the reply unparsed. A refusal is thrown. */
export async function exchange(
  method: string,
  route: string,
  body?: string,
  { signal, ...init }: Pick<RequestInit, "signal" | "headers"> = {},
) {
  const headers = new Headers(init.headers);
  // The server takes a session's cookie only from a request that no page of another origin could have sent.
  // not translated: a header
  headers.set("X-Attacca-Console", "1");
  const key = apiKey.get();
  // not translated: a header
  if (key) headers.set("Authorization", `Bearer ${key}`);
  if (body !== undefined) headers.set("Content-Type", "application/json");
  const late = new AbortController();
  const timer = method === "GET" ? setTimeout(() => late.abort(), READ_TIMEOUT) : undefined;
  const lost = (error: unknown): never => {
    clearTimeout(timer);
    if (signal?.aborted) throw error;
    if (late.signal.aborted) throw new ApiError(0, t("The server did not answer in time."));
    throw new ApiError(
      0,
      method === "GET" ? t("The server cannot be reached.") : t("No reply came, so this may or may not have been done."),
    );
  };
  const either = signal ? AbortSignal.any([signal, late.signal]) : late.signal;
  const response = await fetch(apiAddress(route), { method, headers, body, signal: either, cache: "no-store" }).catch(lost);
  const text = await response.text().catch(lost);
  clearTimeout(timer);
  const isJson = text !== "" && Boolean(response.headers.get("Content-Type")?.includes("json"));
  if (response.ok) return { text, isJson, etag: response.headers.get("ETag") ?? "" };
  const fault: Partial<Schema["Error"]> = isJson ? JSON.parse(text) : {};
  throw new ApiError(
    response.status,
    fault.message ?? t("The server answered {{status}}.", { status: response.status }),
    fault.validationErrors,
  );
}

async function send<T>(method: string, route: string, { query, body, signal }: Options): Promise<T> {
  const { text, isJson } = await exchange(method, route + queryString(query), JSON.stringify(body), { signal });
  return (isJson ? parseJson(text) : text || null) as T;
}

/** Calls a route under /api. A reply is parsed JSON, plain text, or null if it is empty. */
export const api = {
  get: <T>(route: string, query?: Query, signal?: AbortSignal) => send<T>("GET", route, { query, signal }),
  post: <T = null>(route: string, body?: unknown, query?: Query) => send<T>("POST", route, { body, query }),
  put: <T = null>(route: string, body?: unknown, query?: Query) => send<T>("PUT", route, { body, query }),
  delete: <T = null>(route: string, query?: Query, body?: unknown) => send<T>("DELETE", route, { query, body }),
};
