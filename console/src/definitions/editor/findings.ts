import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { sentenceOf, type ValidationError } from "../../api";
import { asList, asMembers, asText, getIn, type Members, print } from "../../form/json";
import { serverPath } from "../../form/state";
import { isSwitch } from "../../graph/task";
import { type Step, stepsOf } from "../document/steps";
import { formOf, type TaskType, translated } from "../fields/taskTypes";
import { post, useTaskTypes } from "../server";
import { t } from "../text";

export interface Finding {
  severity: "error" | "warning";
  message: string;
  /** The task that it is about. Without one it is about the workflow. */
  step?: Step;
  /** The path from there, as the server writes it. */
  field: string;
}

export const isAbout = ({ step }: Finding, id?: string, ref?: string) => step?.id === id && step?.ref === ref;

export const sentence = ({ field, message }: Finding) => sentenceOf({ path: field, message });

function locate(doc: Members, severity: Finding["severity"], faults: ValidationError[]): Finding[] {
  const steps = stepsOf(doc).map((step) => ({ step, prefix: `${serverPath(step.path)}.` }));
  return faults.map(({ path, message }) => {
    const { step, prefix = "" } = steps.findLast(({ prefix }) => `${path}.`.startsWith(prefix)) ?? {};
    return { severity, message, step, field: path.slice(prefix.length) };
  });
}

const inSentence = (label: string) => label.replace(/^[A-Z](?=[a-z])/, (first) => first.toLowerCase());

/** What a task fresh from the palette still lacks, and the server takes for granted until a run gets there. */
function omissions(doc: Members, types: TaskType[]): Finding[] {
  return stepsOf(doc).flatMap((step): Finding[] => {
    const inputs = asMembers(step.task.get("inputParameters"));
    const warn = (message: string): Finding[] => [{ severity: "warning", message, step, field: "" }];
    const lacks = (request: string, key: string) => inputs.get(request) instanceof Map && !getIn(inputs, [request, key]);
    const form = formOf(types, step.type);
    const missing = form?.inputs.find(({ key, required }) => required && form.within && lacks(form.within, key));
    if (missing) return warn(t("It has no {{input}}, so it will fail.", { input: inSentence(translated(missing.label)) }));
    if (step.type === "START_WORKFLOW" && lacks("startWorkflow", "name"))
      return warn(t("It names no workflow, so it will fail."));
    const expression = asText(step.task.get("expression"));
    if (step.task.get("evaluatorType") === "javascript" && inputs.has(expression))
      return warn(t("A script reads this input as $.{{expression}}.", { expression }));
    const endsBranch = step.parent?.type === "FORK_JOIN" && step.index === asList(getIn(doc, step.list)).length - 1;
    if (endsBranch && isSwitch(step.type))
      return warn(t("The join does not wait for its cases. Add a No-op after it, and it will."));
    return [];
  });
}

/** Asks the server what is wrong with a document, whenever the typing pauses. */
export function useFindings(doc: Members) {
  const [settled] = useDebouncedValue(doc, 250);
  const text = useMemo(() => print(settled), [settled]);
  const types = useTaskTypes();
  const review = useQuery({
    queryKey: ["review", text, types.length],
    async queryFn({ signal }) {
      const { errors, warnings } = JSON.parse(await post("/metadata/workflow/review", settled, undefined, signal));
      return [...locate(settled, "error", errors), ...locate(settled, "warning", warnings), ...omissions(settled, types)];
    },
    placeholderData: keepPreviousData,
    structuralSharing: false,
    gcTime: 0,
  });
  return { findings: review.data, failure: review.error, current: settled === doc && !review.isFetching };
}
