import { Autocomplete, type AutocompleteProps } from "@mantine/core";
import { formatJson, path, type Schema, useApi } from "../api";
import { t } from "./text";

export const useWorkflowNames = () => useApi<string[]>("/metadata/workflow/names", undefined, { staleTime: 10_000 }).data ?? [];

/** Suggests the names of registered workflows, but takes any. */
export function WorkflowInput(props: AutocompleteProps) {
  return <Autocomplete label={t("Workflow")} limit={50} data={useWorkflowNames()} {...props} />;
}

/** The latest definition of a name that is being typed, once it is a registered one. */
export function useRegistered(name: string) {
  const enabled = useWorkflowNames().includes(name.trim());
  return useApi<Schema["WorkflowDef"]>(path`/metadata/workflow/${name.trim()}`, undefined, { enabled }).data;
}

/** An input to fill in, as JSON: a blank for each that the workflow declares and has no default for. */
export function useBlankInput(name: string): string {
  const { inputParameters = [], inputTemplate = {} } = useRegistered(name) ?? {};
  const wanted = inputParameters.filter((key) => !Object.hasOwn(inputTemplate, key));
  return formatJson(Object.fromEntries(wanted.map((key) => [key, ""])));
}
