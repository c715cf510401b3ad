import { path, queryString } from "../api";
import { t } from "./text";

export const workflowLink = (name: string, version?: number | string) =>
  path`/definitions/workflows/${name}` + queryString({ version });

/** Without a name it opens an empty workflow. */
export const editorLink = (name?: string, version?: number | string) => `/definitions/edit${queryString({ name, version })}`;

export const taskDefLink = (name: string) => `/definitions/tasks${queryString({ name })}`;

export const home = { label: t("Definitions"), to: "/definitions" };
