import type { Field } from "../form/Fields";

const field = (label: string, control: Field["control"], key: string, more?: Partial<Field>): Field => ({
  label,
  control,
  at: [key],
  ...more,
});

/** The fields of each kind of action. Their paths start in the member that the kind names. */
export function actionKinds(workflows: string[]): { value: string; label: string; fields: Field[] }[] {
  const target = [
    field("In the open runs with this correlation id", "expression", "correlationId"),
    field("Of this workflow", "suggest", "workflowName", { options: workflows, placeholder: "Any" }),
    field("Or in the run with this id", "expression", "workflowId"),
  ];
  const ending = [
    field("Task's reference", "expression", "taskRefName"),
    ...target,
    field("Output", "members", "output", { noun: "output" }),
  ];
  return [
    {
      value: "start_workflow",
      label: "Start a run",
      fields: [
        field("Workflow", "suggest", "name", { options: workflows }),
        field("Correlation id", "expression", "correlationId"),
        field("Input", "members", "input", { noun: "input" }),
      ],
    },
    { value: "complete_task", label: "Complete a task", fields: ending },
    { value: "fail_task", label: "Fail a task", fields: [...ending, field("Reason", "expression", "reasonForIncompletion")] },
    {
      value: "signal_workflow",
      label: "Send a signal",
      fields: [field("Signal's name", "expression", "name"), ...target, field("Payload", "members", "payload")],
    },
    { value: "add_skill", label: "Add a skill", fields: [...target, field("Skill", "members", "skill")] },
    {
      value: "update_workflow_variables",
      label: "Set variables",
      fields: [
        ...target,
        field("Variables", "members", "variables", { noun: "variable" }),
        field("Append to lists", "toggle", "appendArray"),
      ],
    },
    {
      value: "terminate_workflow",
      label: "Terminate a run",
      fields: [...target, field("Reason", "expression", "terminationReason")],
    },
  ];
}
