import type { Field } from "../../form/Fields";
import { asMembers, asText, getIn, type Members } from "../../form/json";
import type { Path } from "../../graph/task";
import { canDepend } from "../document/edits";
import { isMember, type Step, siblingsOf, stepsOf } from "../document/steps";

/** The names that the server knows, to suggest. */
export interface Known {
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

const readsInputs = "JavaScript. It reads the inputs below as $.name.";

const request = [
  input("Method", "suggest", "method", { options: ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"] }),
  input("URL", "expression", "uri", { placeholder: "https://…" }),
  input("Headers", "members", "headers", { noun: "header" }),
  input("Body", "value", "body"),
  input("Read timeout (ms)", "amount", "readTimeOut", { placeholder: "3000" }),
];

function ofType(doc: Members, step: Step, known: Known): Field[] {
  const { task } = step;
  const inputs = asMembers(task.get("inputParameters"));
  const refs = () => stepsOf(doc).flatMap((other) => (other === step ? [] : other.ref));
  switch (step.type) {
    case "SIMPLE":
      return [field("Task name", "suggest", ["name"], { options: known.tasks, help: "Workers poll for this name." })];
    case "HTTP":
      return !inputs.has("http_request") && (inputs.has("uri") || inputs.has("method"))
        ? request
        : inside(step, "http_request", request);
    case "INLINE":
      return [
        input("Script", "code", "expression", { help: `${readsInputs} Its last value is the result.` }),
        input("Language", "select", "evaluatorType", { options: ["javascript", "python"], placeholder: "javascript" }),
      ];
    case "LAMBDA":
      return [input("Script", "code", "scriptExpression", { help: `${readsInputs} It must return the result.` })];
    case "JSON_JQ_TRANSFORM":
      return [input("Query", "code", "queryExpression", { help: "jq. It reads the inputs below as .name." })];
    case "SWITCH": {
      const options = [
        { value: "value-param", label: "A value" },
        { value: "javascript", label: "A script's result" },
      ];
      const key = asText(task.get("expression"));
      const how = field("Choose by", "select", ["evaluatorType"], { options });
      if (task.get("evaluatorType") !== "value-param")
        return [how, field("Script", "code", ["expression"], { help: readsInputs })];
      const help = "The case of this name runs.";
      return [how, key ? input("Value", "expression", key, { help }) : field("Input to choose by", "text", ["expression"])];
    }
    case "DECISION":
      return [
        field("Input to choose by", "text", ["caseValueParam"]),
        field("Or a script", "code", ["caseExpression"], { help: readsInputs }),
      ];
    case "JOIN":
      return [
        field("Waits for", "several", ["joinOn"], { options: refs(), help: "Follows the fork's branches as you change them." }),
      ];
    case "EXCLUSIVE_JOIN":
      return [
        field("Takes the output of", "several", ["joinOn"], { options: refs(), help: "The first of these that ran." }),
        field("Or else of", "several", ["defaultExclusiveJoinTask"], { options: refs() }),
      ];
    case "FORK_JOIN_DYNAMIC":
      if (task.has("dynamicForkJoinTasksParam")) return [field("Input with the tasks", "text", ["dynamicForkJoinTasksParam"])];
      if (task.has("dynamicForkTasksParam")) {
        return [
          field("Input with the tasks", "text", ["dynamicForkTasksParam"]),
          field("Input with their inputs", "text", ["dynamicForkTasksInputParamName"]),
        ];
      }
      return [
        input("Items", "value", "forkTaskInputs", { help: "A list. Each item is the input of one branch." }),
        input("Task to run", "suggest", "forkTaskName", { options: known.tasks }),
        input("Or workflow to run", "suggest", "forkTaskWorkflow", { options: known.workflows }),
      ];
    case "DO_WHILE":
      return [
        field("Repeat while", "code", ["loopCondition"], {
          help: `JavaScript, run after each pass. $.${step.ref}.iteration counts from 1.`,
        }),
        field("Items", "expression", ["items"], { help: "Optional: a list, for one pass each." }),
      ];
    case "FOR_EACH":
      return [
        input("Items", "value", "items", { help: `A list. The body reads its own as \${${step.ref}.output.loopItem}.` }),
        input("Batch size", "amount", "batchSize", { placeholder: "One item at a time" }),
        input("Batches at once", "amount", "maxConcurrency", { placeholder: "1000" }),
        input("Failures to tolerate", "amount", "toleratedFailures", { placeholder: "0" }),
        input("Fail fast", "toggle", "failFast", { help: "Past that many, cancel the other batches." }),
      ];
    case "SUB_WORKFLOW":
      return [
        field("Workflow", "suggest", ["subWorkflowParam", "name"], { options: known.workflows }),
        field("Version", "integer", ["subWorkflowParam", "version"], { placeholder: "Latest" }),
      ];
    case "START_WORKFLOW":
      return inside(step, "startWorkflow", [
        input("Workflow", "suggest", "name", { options: known.workflows, help: "This run does not wait for it." }),
        input("Version", "amount", "version", { placeholder: "Latest" }),
        input("Its input", "members", "input", { noun: "field" }),
      ]);
    case "DYNAMIC":
      return [field("Input with the task's name", "text", ["dynamicTaskNameParam"])];
    case "WAIT":
      return [
        input("For", "expression", "duration", { placeholder: "1h 30m" }),
        input("Or until", "expression", "until", {
          placeholder: "yyyy-MM-dd HH:mm",
          help: "With neither, it waits to be completed.",
        }),
      ];
    case "TERMINATE":
      return [
        input("End the run as", "select", "terminationStatus", { options: ["COMPLETED", "FAILED", "TERMINATED"] }),
        input("Reason", "expression", "terminationReason"),
        input("Output of the run", "members", "workflowOutput", { noun: "output" }),
      ];
    case "EVENT":
      return [
        field("Sink", "expression", ["sink"], { help: "Such as conductor:shipped or kafka:orders. The inputs are the message." }),
      ];
    case "KAFKA_PUBLISH":
      return inside(step, "kafka_request", [
        input("Brokers", "expression", "bootStrapServers", { placeholder: "host:9092" }),
        input("Topic", "expression", "topic"),
        input("Key", "expression", "key"),
        input("Value", "value", "value"),
      ]);
    case "PULL_WORKFLOW_MESSAGES":
      return [
        input("Signal name", "expression", "name", { placeholder: "Any" }),
        input("Messages at most", "amount", "batchSize", { placeholder: "1" }),
        input("Timeout (seconds)", "amount", "timeoutSeconds", {
          placeholder: "None",
          help: "Then it completes with no message.",
        }),
        input("Wait for one", "toggle", "blocking", { on: true }),
      ];
    default:
      return [];
  }
}

/** The types that do nothing with inputs of the user's own. */
const WITHOUT_INPUTS = ["FORK_JOIN", "JOIN", "EXCLUSIVE_JOIN", "DAG", "NOOP", "FOR_EACH", "TERMINATE", "HTTP"];

/** The fields that most users need for a task. */
export function mainFields(doc: Members, step: Step, known: Known): Field[] {
  const fields = [...ofType(doc, step, known)];
  if (isMember(step)) {
    const options = siblingsOf(doc, step).flatMap((need) => (canDepend(doc, step, need) ? need.ref : []));
    fields.unshift(
      field("Starts after", "several", ["dependsOn"], { options, help: "Or drag from another member's dot to this one." }),
    );
  }
  const hidden = fields.flatMap(({ at }) => (at[0] === "inputParameters" ? String(at[1]) : []));
  const others = [...asMembers(step.task.get("inputParameters")).keys()].some((key) => !hidden.includes(key));
  if (!others && WITHOUT_INPUTS.includes(step.type)) return fields;
  const [label, noun] = step.type === "SET_VARIABLE" ? ["Variables", "variable"] : ["Inputs", "input"];
  return [...fields, field(label, "members", ["inputParameters"], { noun, hidden })];
}

export function moreFields({ type }: Step): Field[] {
  return [
    field("Description", "prose", ["description"]),
    ...(type === "SIMPLE"
      ? []
      : [field("Task name", "text", ["name"], { help: "A task definition of this name applies to it." })]),
    field("Retries", "integer", ["retryCount"], { placeholder: "As its task definition says" }),
    field("Start delay (seconds)", "integer", ["startDelay"], { placeholder: "0" }),
    field("Optional", "toggle", ["optional"], { help: "If it fails, the run goes on and can complete." }),
    field("Permissive", "toggle", ["permissive"], { help: "If it fails, the run goes on and fails at its end." }),
    ...(["HTTP", "EVENT", "KAFKA_PUBLISH"].includes(type)
      ? [field("Complete from outside", "toggle", ["asyncComplete"], { help: "It stays open until an event or a call ends it." })]
      : []),
  ];
}
