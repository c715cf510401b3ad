import { path, useApi } from "../api";

/** The registered versions of a workflow, highest first, once they are known. */
export function useVersions(name: string, enabled = true): number[] | undefined {
  const { data } = useApi<{ name: string; version: number }[]>(path`/metadata/workflow/${name}/versions`, undefined, { enabled });
  return data
    ?.filter((known) => known.name === name)
    .map((known) => known.version)
    .sort((a, b) => b - a);
}
