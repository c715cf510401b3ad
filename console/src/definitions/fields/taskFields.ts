import type { Field } from "../../form/Fields";
import { asMembers, asText, getIn, type Members } from "../../form/json";
import type { Path } from "../../graph/task";
import { canDepend } from "../document/edits";
import { isMember, type Step, siblingsOf, stepsOf } from "../document/steps";
import { t } from "../text";
import { fieldsOf, formOf, type TaskType } from "./taskTypes";

/** What the server knows: its task types, and names to suggest. */
export interface Known {
  types: TaskType[];
  tasks: string[];
  workflows: string[];
}

type More = Partial<Field>;

const field = (label: string, control: Field["control"], at: Path, more?: More): Field => ({ label, control, at, ...more });
const input = (label: string, control: Field["control"], key: string, more?: More) =>
  field(label, control, ["inputParameters", key], more);

/** Fields inside one object of the input. There are none if an expression supplies the whole object. */
function inside({ task }: Step, key: string, fields: Field[]): Field[] {
  if (typeof getIn(task, ["inputParameters", key]) === "string") return [];
  return fields.map((one) => ({ ...one, at: ["inputParameters", key, ...one.at.slice(1)] }));
}

const readsInputs = t("JavaScript. It reads the inputs below as $.name.");

function ofType(doc: Members, step: Step, known: Known): Field[] {
  const { task } = step;
  const inputs = asMembers(task.get("inputParameters"));
  const refs = () => stepsOf(doc).flatMap((other) => (other === step ? [] : other.ref));
  const form = formOf(known.types, step.type);
  if (form) {
    // HTTP also takes its request in inputParameters itself.
    const isFlat = step.type === "HTTP" && !inputs.has("http_request") && (inputs.has("uri") || inputs.has("method"));
    return form.within && !isFlat ? inside(step, form.within, fieldsOf(form)) : fieldsOf(form);
  }
  switch (step.type) {
    case "SIMPLE":
      return [field(t("Task name"), "suggest", ["name"], { options: known.tasks, help: t("Workers poll for this name.") })];
    case "INLINE":
      return [
        input(t("Script"), "code", "expression", { help: `${readsInputs} ${t("Its last value is the result.")}` }),
        input(t("Language"), "select", "evaluatorType", { options: ["javascript", "python"], placeholder: "javascript" }),
      ];
    case "LAMBDA":
      return [input(t("Script"), "code", "scriptExpression", { help: `${readsInputs} ${t("It must return the result.")}` })];
    case "JSON_JQ_TRANSFORM":
      return [input(t("Query"), "code", "queryExpression", { help: t("jq. It reads the inputs below as .name.") })];
    case "SWITCH": {
      const options = [
        { value: "value-param", label: t("A value") },
        { value: "javascript", label: t("A script's result") },
      ];
      const key = asText(task.get("expression"));
      const how = field(t("Choose by"), "select", ["evaluatorType"], { options });
      if (task.get("evaluatorType") !== "value-param")
        return [how, field(t("Script"), "code", ["expression"], { help: readsInputs })];
      const help = t("The case of this name runs.");
      return [how, key ? input(t("Value"), "expression", key, { help }) : field(t("Input to choose by"), "text", ["expression"])];
    }
    case "DECISION":
      return [
        field(t("Input to choose by"), "text", ["caseValueParam"]),
        field(t("Or a script"), "code", ["caseExpression"], { help: readsInputs }),
      ];
    case "JOIN":
      return [
        field(t("Waits for"), "several", ["joinOn"], {
          options: refs(),
          help: t("Follows the fork's branches as you change them."),
        }),
      ];
    case "EXCLUSIVE_JOIN":
      return [
        field(t("Takes the output of"), "several", ["joinOn"], { options: refs(), help: t("The first of these that ran.") }),
        field(t("Or else of"), "several", ["defaultExclusiveJoinTask"], { options: refs() }),
      ];
    case "FORK_JOIN_DYNAMIC":
      if (task.has("dynamicForkJoinTasksParam")) return [field(t("Input with the tasks"), "text", ["dynamicForkJoinTasksParam"])];
      if (task.has("dynamicForkTasksParam")) {
        return [
          field(t("Input with the tasks"), "text", ["dynamicForkTasksParam"]),
          field(t("Input with their inputs"), "text", ["dynamicForkTasksInputParamName"]),
        ];
      }
      return [
        input(t("Items"), "value", "forkTaskInputs", { help: t("A list. Each item is the input of one branch.") }),
        input(t("Task to run"), "suggest", "forkTaskName", { options: known.tasks }),
        input(t("Or workflow to run"), "suggest", "forkTaskWorkflow", { options: known.workflows }),
      ];
    case "DO_WHILE":
      return [
        field(t("Repeat while"), "code", ["loopCondition"], {
          help: t("JavaScript, run after each pass. $.{{ref}}.iteration counts from 1.", { ref: step.ref }),
        }),
        field(t("Items"), "expression", ["items"], {
          help: t("Optional: a list, for one pass each. A condition above can still end the loop early."),
        }),
      ];
    case "FOR_EACH":
      return [
        input(t("Items"), "value", "items", {
          help: t("A list. The body reads its own as {{reference}}.", { reference: `\${${step.ref}.output.loopItem}` }),
        }),
        input(t("Batch size"), "amount", "batchSize", { placeholder: t("One item at a time") }),
        input(t("Batches at once"), "amount", "maxConcurrency", { placeholder: "1000" }),
        input(t("Failures to tolerate"), "amount", "toleratedFailures", { placeholder: "0" }),
        input(t("Fail fast"), "toggle", "failFast", { help: t("Past that many, cancel the other batches.") }),
      ];
    case "SUB_WORKFLOW":
      return [
        field(t("Workflow"), "suggest", ["subWorkflowParam", "name"], {
          options: getIn(step.task, ["subWorkflowParam", "namespace"]) ? [] : known.workflows,
        }),
        field(t("Version"), "integer", ["subWorkflowParam", "version"], { placeholder: t("Latest") }),
        field(t("Namespace"), "text", ["subWorkflowParam", "namespace"], {
          placeholder: t("This one"),
          help: t("Another namespace must have shared the workflow, and runs it with its own workers."),
        }),
      ];
    case "START_WORKFLOW":
      return inside(step, "startWorkflow", [
        input(t("Workflow"), "suggest", "name", { options: known.workflows, help: t("This run does not wait for it.") }),
        input(t("Version"), "amount", "version", { placeholder: t("Latest") }),
        input(t("Its input"), "members", "input", { noun: "field" }),
      ]);
    case "DYNAMIC":
      return [field(t("Input with the task's name"), "text", ["dynamicTaskNameParam"])];
    case "WAIT":
      return [
        input(t("For"), "expression", "duration", { placeholder: "1h 30m" }),
        input(t("Or until"), "expression", "until", {
          placeholder: "yyyy-MM-dd HH:mm",
          help: t("With neither, it waits to be completed."),
        }),
      ];
    case "HUMAN":
      return [
        input(t("Title"), "expression", "title", { help: t("What the inbox shows, beside the inputs below.") }),
        input(t("Who may answer"), "names", "assignees", {
          placeholder: t("Any worker"),
          help: t("Names of people or keys, or group:NAME. Press Enter after each."),
        }),
        input(t("Form"), "value", "form", { help: t("A JSON Schema of the answer. An answer that breaks it is refused.") }),
      ];
    case "TERMINATE":
      return [
        input(t("End the run as"), "select", "terminationStatus", { options: ["COMPLETED", "FAILED", "TERMINATED"] }),
        input(t("Reason"), "expression", "terminationReason"),
        input(t("Output of the run"), "members", "workflowOutput", { noun: "output" }),
      ];
    case "EVENT":
      return [
        field(t("Sink"), "expression", ["sink"], {
          help: t("Such as conductor:shipped or kafka:orders. The inputs are the message."),
        }),
      ];
    case "AWAIT_WORKFLOW":
      return [
        input(t("Workflow"), "suggest", "name", {
          options: known.workflows,
          help: t("It waits until this workflow has completed the partition."),
        }),
        input(t("Partition"), "expression", "partition", { placeholder: t("This run's own") }),
        input(t("Days to add"), "amount", "offsetDays", { placeholder: "0", help: t("-1 is the night before.") }),
        input(t("Start it if it has no run"), "toggle", "startIfMissing"),
        input(t("Timeout (seconds)"), "span", "timeoutSeconds", { placeholder: t("None"), help: t("Then it fails.") }),
        input(t("Namespace"), "expression", "namespace", { placeholder: t("This run's own") }),
      ];
    case "PULL_WORKFLOW_MESSAGES":
      return [
        input(t("Signal name"), "expression", "name", { placeholder: t("Any") }),
        input(t("Messages at most"), "amount", "batchSize", { placeholder: "1" }),
        input(t("Timeout (seconds)"), "span", "timeoutSeconds", {
          placeholder: t("None"),
          help: t("Then it completes with no message."),
        }),
        input(t("Wait for one"), "toggle", "blocking", { on: true }),
      ];
    default:
      return [];
  }
}

/** The types that do nothing with inputs of the user's own. */
const WITHOUT_INPUTS = ["FORK_JOIN", "JOIN", "EXCLUSIVE_JOIN", "DAG", "NOOP", "FOR_EACH", "TERMINATE"];

/** The fields that most users need for a task. */
export function mainFields(doc: Members, step: Step, known: Known): Field[] {
  const fields = [...ofType(doc, step, known)];
  if (isMember(step)) {
    const options = siblingsOf(doc, step).flatMap((need) => (canDepend(doc, step, need) ? need.ref : []));
    fields.unshift(
      field(t("Starts after"), "several", ["dependsOn"], {
        options,
        help: t("Or drag from another member's dot to this one."),
        unlisted: t("No such member. Those that wait for this one are left out, since that would make a cycle."),
      }),
    );
  }
  const hidden = fields.flatMap(({ at }) => (at[0] === "inputParameters" ? String(at[1]) : []));
  const others = [...asMembers(step.task.get("inputParameters")).keys()].some((key) => !hidden.includes(key));
  const isComplete = WITHOUT_INPUTS.includes(step.type) || formOf(known.types, step.type) !== undefined;
  if (!others && isComplete) return fields;
  const [label, noun] =
    step.type === "SET_VARIABLE" ? ([t("Variables"), "variable"] as const) : ([t("Inputs"), "input"] as const);
  return [...fields, field(label, "members", ["inputParameters"], { noun, hidden })];
}

const retries = field(t("Retries"), "integer", ["retryCount"], { placeholder: t("As its task definition says") });

/** What a compensate has besides its main fields. */
export const undoingFields = [retries];

export function moreFields({ type }: Step, types: TaskType[]): Field[] {
  const isOutgoing = types.some((one) => one.type === type && one.class === "OUTGOING");
  return [
    field(t("Description"), "prose", ["description"]),
    ...(type === "SIMPLE"
      ? []
      : [field(t("Task name"), "text", ["name"], { help: t("A task definition of this name applies to it.") })]),
    retries,
    field(t("Start delay (seconds)"), "seconds", ["startDelay"], { placeholder: "0" }),
    field(t("Optional"), "toggle", ["optional"], { help: t("If it fails, the run goes on and can complete.") }),
    field(t("Permissive"), "toggle", ["permissive"], { help: t("If it fails, the run goes on and fails at its end.") }),
    ...(isOutgoing || type === "EVENT"
      ? [
          field(t("Complete from outside"), "toggle", ["asyncComplete"], {
            help: t("It stays open until an event or a call ends it."),
          }),
        ]
      : []),
  ];
}
