import { type Members, membersOf } from "../../form/json";
import { kindOf } from "../../graph/kinds";
import { firstCondition } from "../document/settings";
import { type Form, type TaskType, translated } from "../fields/taskTypes";
import type { TaskDef } from "../server";
import { t } from "../text";

/** Something in the palette. */
export interface Template {
  type: string;
  label: string;
  help?: string;
  tasks: Members[];
}

function task(type: string, ref: string, more?: object): Members {
  return membersOf({ name: ref, taskReferenceName: ref, type, ...more });
}

function operator(type: string, ref: string, help: string, more?: object, ...following: Members[]): Template {
  return { type, label: kindOf(type).label, help, tasks: [task(type, ref, more), ...following] };
}

const given = (inputParameters: object) => ({ inputParameters });
const join = task("JOIN", "join", { joinOn: [] });

function fromForm(type: string, { title, summary, ref, within, inputs }: Form): Template {
  const initial = Object.fromEntries(inputs.flatMap(({ key, initial }) => (initial ? [[key, initial]] : [])));
  const tasks = [task(type, ref, given(within ? { [within]: initial } : initial))];
  return { type, label: translated(title), help: translated(summary), tasks };
}

/** The types that the server's table describes, for one of two groups. */
const described = (types: TaskType[], advanced: boolean) =>
  types.flatMap(({ type, form }) => (form && Boolean(form.advanced) === advanced ? fromForm(type, form) : []));

const isWait = ({ type }: TaskType) => type === "WAIT_FOR_WEBHOOK";
const isAI = ({ type }: TaskType) => kindOf(type).ai;
/** An old name still has its form, but is not offered. */
const isCurrent = ({ type }: TaskType) => type !== "LLM_GET_EMBEDDINGS";

export const operatorsOf = (types: TaskType[]): [group: string, templates: Template[]][] => [
  [
    t("Work"),
    [
      operator("SIMPLE", "task", t("A task that your own worker does")),
      ...described(
        types.filter((type) => !isWait(type) && !isAI(type)),
        false,
      ),
      operator("SUB_WORKFLOW", "sub_workflow", t("Runs another workflow, and waits for it")),
      operator("START_WORKFLOW", "start_workflow", t("Starts another workflow, and goes on"), given({ startWorkflow: {} })),
      operator("EVENT", "event", t("Publishes a message"), { sink: "conductor" }),
    ],
  ],
  [
    t("Flow"),
    [
      operator("SWITCH", "switch", t("Takes one of several ways, as an if does"), {
        evaluatorType: "value-param",
        expression: "value",
        decisionCases: { true: [] },
      }),
      operator("FORK_JOIN", "fork", t("Runs branches in parallel"), { forkTasks: [[], []] }, join),
      operator("FOR_EACH", "for_each", t("Runs its body for each item of a list, in parallel")),
      operator("DO_WHILE", "loop", t("Repeats its body while a condition holds"), { loopCondition: firstCondition("loop") }),
      operator("DAG", "dag", t("Starts each task once those that it depends on are done")),
      operator("TERMINATE", "terminate", t("Ends the run here"), given({ terminationStatus: "COMPLETED" })),
    ],
  ],
  [
    t("Data"),
    [
      operator("INLINE", "script", t("Computes a value in JavaScript"), given({ evaluatorType: "javascript", expression: "$" })),
      operator("JSON_JQ_TRANSFORM", "jq", t("Reshapes JSON with a jq query"), given({ queryExpression: "." })),
      operator("SET_VARIABLE", "set_variables", t("Stores values for later tasks")),
    ],
  ],
  [
    t("Waiting"),
    [
      operator("WAIT", "wait", t("Waits for a time, or to be completed"), given({ duration: "1m" })),
      operator("HUMAN", "approval", t("Waits for a person"), given({ form: { type: "object", properties: {} } })),
      operator("PULL_WORKFLOW_MESSAGES", "messages", t("Waits for a signal sent to the run")),
      ...described(types.filter(isWait), false),
      operator("AWAIT_WORKFLOW", "upstream", t("Waits for another workflow's run of the same partition")),
    ],
  ],
  [t("Models and agents"), described(types.filter(isAI), false)],
  [
    t("Advanced"),
    [
      operator("FORK_JOIN_DYNAMIC", "dynamic_fork", t("Forks one task for each item of a list"), {}, join),
      operator("DYNAMIC", "dynamic", t("Runs the task that an input names"), {
        dynamicTaskNameParam: "taskToExecute",
        ...given({ taskToExecute: "" }),
      }),
      ...described(types.filter(isCurrent), true),
      operator("JOIN", "join", t("Waits for other tasks"), { joinOn: [] }),
      operator("EXCLUSIVE_JOIN", "exclusive_join", t("Takes the output of the case that ran"), { joinOn: [] }),
      operator("NOOP", "noop", t("Does nothing")),
    ],
  ],
];

/** A worker's task, with an empty input for each that its definition names and has no default for. */
export function workerTemplate({
  name,
  description,
  inputKeys = [],
  inputTemplate = {},
}: Partial<TaskDef> & { name: string }): Template {
  const inputs = inputKeys.filter((key) => !Object.hasOwn(inputTemplate, key)).map((key) => [key, ""]);
  const ref = name.replace(/[^\p{L}\p{M}\p{N}_-]+/gu, "_");
  return {
    type: "SIMPLE",
    label: name,
    help: description,
    tasks: [task("SIMPLE", ref, { name, ...given(Object.fromEntries(inputs)) })],
  };
}
