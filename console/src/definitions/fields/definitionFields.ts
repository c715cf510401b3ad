import type { Field } from "../../form/Fields";
import { t } from "../text";

const description: Field = { label: t("Description"), control: "prose", at: ["description"] };
const owner: Field = { label: t("Owner's email"), control: "text", at: ["ownerEmail"] };

const seconds = (label: string, key: string, placeholder: string, help?: string): Field => ({
  label: t("{{label}} (seconds)", { label }),
  control: "seconds",
  at: [key],
  placeholder,
  help,
});

const [alertOnly, timeOutRun] = [
  { value: "ALERT_ONLY", label: t("Only count it") },
  { value: "TIME_OUT_WF", label: t("End the run") },
];

export const workflowFields: Field[] = [
  { label: t("Name"), control: "text", at: ["name"] },
  description,
  { label: t("Inputs"), control: "names", at: ["inputParameters"], placeholder: t("Add a name") },
  {
    label: t("Outputs"),
    control: "members",
    at: ["outputParameters"],
    noun: "output",
    help: t("Without any, a run's output is that of its last task."),
  },
];

export const moreWorkflowFields = (workflows: string[]): Field[] => [
  { label: t("Default inputs"), control: "members", at: ["inputTemplate"], noun: "default" },
  { label: t("Variables"), control: "members", at: ["variables"], noun: "variable" },
  { label: t("Labels"), control: "members", at: ["labels"], noun: "label" },
  seconds(t("Timeout"), "timeoutSeconds", t("None")),
  {
    label: t("On timeout"),
    control: "select",
    at: ["timeoutPolicy"],
    options: [alertOnly, timeOutRun],
    placeholder: alertOnly.label,
  },
  {
    label: t("Budget of tokens"),
    control: "integer",
    at: ["maxTokens"],
    placeholder: t("None"),
    help: t("A run that has used so many fails before it next calls a model."),
  },
  { label: t("Workflow to start on failure"), control: "suggest", at: ["failureWorkflow"], options: workflows },
  owner,
  { label: t("Restartable"), control: "toggle", at: ["restartable"], on: true, help: t("A completed run can be restarted.") },
  {
    label: t("Undoes its tasks on failure"),
    control: "toggle",
    at: ["compensateOnFailure"],
    on: true,
    help: t("When off, only a cancel or an Undo does."),
  },
  { label: t("Accepts skills"), control: "toggle", at: ["allowSkills"], on: true, help: t("Tasks can be added to a live run.") },
  {
    label: t("Shared with"),
    control: "names",
    at: ["sharedWith"],
    placeholder: t("Add a namespace"),
    help: t("The namespaces that may call this workflow, or * for all. The latest version decides."),
  },
];

export const taskDefFields: Field[] = [
  description,
  { label: t("Inputs"), control: "names", at: ["inputKeys"], help: t("The editor fills these in when the task is added.") },
  { label: t("Outputs"), control: "names", at: ["outputKeys"], help: t("The editor offers these to later tasks.") },
  {
    label: t("Credentials"),
    control: "names",
    at: ["runtimeMetadata"],
    help: t("Names of secrets and environment values that its worker is handed."),
  },
  { label: t("Retries"), control: "integer", at: ["retryCount"], placeholder: "3" },
  seconds(t("Delay before a retry"), "retryDelaySeconds", "60"),
  {
    label: t("Backoff"),
    control: "select",
    at: ["retryLogic"],
    placeholder: t("None"),
    options: [
      { value: "FIXED", label: t("None") },
      { value: "LINEAR_BACKOFF", label: t("Linear") },
      { value: "EXPONENTIAL_BACKOFF", label: t("Exponential") },
    ],
  },
  seconds(
    t("Response timeout"),
    "responseTimeoutSeconds",
    "3600",
    t("How long a worker may stay silent before the task is retried."),
  ),
  seconds(t("Timeout of an attempt"), "timeoutSeconds", t("None")),
  {
    label: t("On timeout"),
    control: "select",
    at: ["timeoutPolicy"],
    placeholder: timeOutRun.label,
    options: [timeOutRun, { value: "RETRY", label: t("Retry") }, alertOnly],
  },
  { label: t("Running at once"), control: "integer", at: ["concurrentExecLimit"], placeholder: t("No limit") },
  { label: t("Rate limit"), control: "integer", at: ["rateLimitPerFrequency"], placeholder: t("No limit") },
  seconds(t("Rate limit's window"), "rateLimitFrequencyInSeconds", "1"),
  { label: t("Default inputs"), control: "members", at: ["inputTemplate"], noun: "default" },
  owner,
];
