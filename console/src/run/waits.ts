import { path, type Schema, useLive } from "../api";
import { isOpen, type Outline } from "./outline";

/** What each open task of a run, and of its children, waits for. */
export const useWaits = (run: Outline) =>
  useLive<Schema["Explanation"][]>(
    path`/workflow/${run.workflowId}/explain`,
    undefined,
    isOpen(run) || run.compensation === "RUNNING",
  );

/** Drops the suffixes of passes from a reference name. */
export const plainRef = (name: string) => name.replace(/(__\d+)+$/, "");
