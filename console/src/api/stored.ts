import { useQuery } from "@tanstack/react-query";
import { useId } from "react";
import { exchange } from "./http";
import { parseJson } from "./json";

/** Something that can be edited, as the server held it at one moment. */
export interface Stored<Value = unknown> {
  route: string;
  value: Value;
  text: string;
  etag: string;
}

export async function readStored<Value>(route: string, signal?: AbortSignal): Promise<Stored<Value>> {
  const { text, isJson, etag } = await exchange("GET", route, undefined, { signal });
  return { route, value: (isJson ? parseJson(text) : text) as Value, text, etag };
}

/** Reads once for each component that asks, so that no edit starts from a stale copy or changes under its form. */
export function useStored<Value>(route: string) {
  return useQuery({
    queryKey: ["stored", route, useId()],
    queryFn: ({ signal }) => readStored<Value>(route, signal),
    structuralSharing: false,
    staleTime: "static",
    gcTime: 0,
  });
}

/** The header that makes a write fail if another came first. Without `stored`, the write may only create. */
export const unchangedSince = (stored?: { etag: string }): Record<string, string> =>
  stored ? { "If-Match": stored.etag } : { "If-None-Match": "*" };

export interface Difference {
  path: string;
  before: unknown;
  after: unknown;
}

/** The server sets these, and leaves out or fills in the empty values. */
const stamps = /^(createTime|createdBy|updateTime|updatedTime|updatedBy|nextRunTime)$/;
const isEmpty = (value: unknown) => !value || (typeof value === "object" && Object.keys(value).length === 0);
const isBranch = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !("rawJSON" in value);

export function differences(before: unknown, after: unknown, path = ""): Difference[] {
  if (isBranch(before) && isBranch(after)) {
    const keys = [...new Set([...Object.keys(before), ...Object.keys(after)])].filter((key) => path || !stamps.test(key));
    const inside = (key: string) => (Array.isArray(after) ? `${path}[${key}]` : path ? `${path}.${key}` : key);
    return keys.flatMap((key) => differences(before[key], after[key], inside(key)));
  }
  if ((before ?? after) === undefined || ((before == null || after == null) && isEmpty(before ?? after))) return [];
  return JSON.stringify(before) === JSON.stringify(after) ? [] : [{ path, before, after }];
}

/** Whether `now` is what writing `sent` over `opened` leaves, give or take the defaults that the server adds. */
export function isResultOf(now: unknown, sent: unknown, opened: unknown): boolean {
  const extras = differences(sent, now);
  if (extras.some(({ before }) => before !== undefined)) return false;
  const edits = differences(opened, sent);
  // An edit that only removes members leaves no other trace of itself.
  return edits.some(({ after }) => after !== undefined) || !edits.some((edit) => extras.some(({ path }) => path === edit.path));
}
