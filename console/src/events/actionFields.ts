import type { Field } from "../form/Fields";
import { t } from "./text";

const field = (label: string, control: Field["control"], key: string, more?: Partial<Field>): Field => ({
  label,
  control,
  at: [key],
  ...more,
});

/** The fields of each kind of action. Their paths start in the member that the kind names. */
export function actionKinds(workflows: string[]): { value: string; label: string; fields: Field[] }[] {
  const target = [
    field(t("In the open runs with this correlation id"), "expression", "correlationId"),
    field(t("Of this workflow"), "suggest", "workflowName", { options: workflows, placeholder: t("Any") }),
    field(t("Or in the run with this id"), "expression", "workflowId"),
  ];
  const ending = [
    field(t("Task's reference"), "expression", "taskRefName"),
    ...target,
    field(t("Output"), "members", "output", { noun: "output" }),
  ];
  return [
    {
      value: "start_workflow",
      label: t("Start a run"),
      fields: [
        field(t("Workflow"), "suggest", "name", { options: workflows }),
        field(t("Version"), "integer", "version", { placeholder: t("Latest") }),
        field(t("Correlation id"), "expression", "correlationId"),
        field(t("Input"), "members", "input", { noun: "input" }),
      ],
    },
    {
      value: "start_agent",
      label: t("Start an agent"),
      fields: [
        field(t("Agent"), "expression", "name"),
        field(t("Prompt"), "expression", "prompt"),
        field(t("Context"), "members", "context"),
      ],
    },
    { value: "complete_task", label: t("Complete a task"), fields: ending },
    {
      value: "fail_task",
      label: t("Fail a task"),
      fields: [...ending, field(t("Reason"), "expression", "reasonForIncompletion")],
    },
    {
      value: "signal_workflow",
      label: t("Send a signal"),
      fields: [field(t("Signal's name"), "expression", "name"), ...target, field(t("Payload"), "members", "payload")],
    },
    { value: "add_skill", label: t("Add a skill"), fields: [...target, field(t("Skill"), "members", "skill")] },
    {
      value: "update_workflow_variables",
      label: t("Set variables"),
      fields: [
        ...target,
        field(t("Variables"), "members", "variables", { noun: "variable" }),
        field(t("Append to lists"), "toggle", "appendArray"),
      ],
    },
    {
      value: "cancel_workflow",
      label: t("Cancel a run, and undo it"),
      fields: [
        ...target,
        field(t("Reason"), "expression", "reason"),
        field(t("Wait for workers at most"), "seconds", "graceSeconds", { placeholder: "5m" }),
      ],
    },
    {
      value: "terminate_workflow",
      label: t("Terminate a run"),
      fields: [...target, field(t("Reason"), "expression", "terminationReason")],
    },
  ];
}

export const actionLabel = (kind: string) => actionKinds([]).find(({ value }) => value === kind)?.label ?? kind;
