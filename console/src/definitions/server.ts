import { useQuery } from "@tanstack/react-query";
import { api, exchange, path, type Query, queryString, type Schema, useApi } from "../api";
import { type Json, type Members, parseMembers, print } from "../form/json";
import type { TaskType } from "./fields/taskTypes";

export type Version = Schema["DefSummary"];
export type TaskDef = Schema["TaskDef"];

/** Posts a document as text, because plain objects do not keep the order of their keys. */
export const post = async (route: string, body: Json, query?: Query, signal?: AbortSignal) =>
  (await exchange("POST", route + queryString(query), print(body), { signal })).text;

/**
 * Reads a definition once for each `occasion`, such as a visit to the editor or the time at which it was saved.
 * Nothing is kept once it is off screen, so that no edit starts from a stale copy.
 */
export function useDocument(route: string | undefined, occasion: string | number | undefined) {
  return useQuery<Members>({
    queryKey: ["document", route, occasion],
    queryFn: async ({ signal }) => parseMembers((await exchange("GET", route ?? "", undefined, { signal })).text),
    enabled: route !== undefined,
    structuralSharing: false,
    staleTime: "static",
    gcTime: 0,
  });
}

export const timeOf = (version?: Version) => version?.updateTime || version?.createTime;

export const taskDefRoute = (name: string) => path`/metadata/taskdefs/${name}`;

export const workflowRoute = (name: string, version?: number | string | null) =>
  path`/metadata/workflow/${name}` + queryString({ version });

/** The versions of a workflow, newest first. */
export async function readVersions(name: string): Promise<Version[]> {
  const versions = name ? await api.get<Version[]>(path`/metadata/workflow/${name}/versions`) : [];
  // The server also tries a name with spaces for its plus signs.
  return versions.filter((version) => version.name === name).sort((a, b) => b.version - a.version);
}

export const useVersions = (name: string) =>
  useQuery({ queryKey: ["versions", name], queryFn: () => readVersions(name), gcTime: 0 });

export const useTaskDefs = () => useApi<TaskDef[]>("/metadata/taskdefs", undefined, { staleTime: 10_000 });

const NO_TYPES: TaskType[] = [];

/** The server's task types, or none while they load. */
export const useTaskTypes = () => useApi<TaskType[]>("/metadata/tasktypes", undefined, { staleTime: 600_000 }).data ?? NO_TYPES;
