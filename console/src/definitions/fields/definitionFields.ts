import type { Field } from "../../form/Fields";

const description: Field = { label: "Description", control: "prose", at: ["description"] };
const owner: Field = { label: "Owner's email", control: "text", at: ["ownerEmail"] };

const seconds = (label: string, key: string, placeholder: string, help?: string): Field => ({
  label: `${label} (seconds)`,
  control: "integer",
  at: [key],
  placeholder,
  help,
});

const [alertOnly, timeOutRun] = [
  { value: "ALERT_ONLY", label: "Only count it" },
  { value: "TIME_OUT_WF", label: "End the run" },
];

export const workflowFields: Field[] = [
  { label: "Name", control: "text", at: ["name"] },
  description,
  { label: "Inputs", control: "names", at: ["inputParameters"], placeholder: "Add a name" },
  {
    label: "Outputs",
    control: "members",
    at: ["outputParameters"],
    noun: "output",
    help: "Without any, a run's output is that of its last task.",
  },
];

export const moreWorkflowFields = (workflows: string[]): Field[] => [
  { label: "Default inputs", control: "members", at: ["inputTemplate"], noun: "default" },
  { label: "Variables", control: "members", at: ["variables"], noun: "variable" },
  { label: "Labels", control: "members", at: ["labels"], noun: "label" },
  seconds("Timeout", "timeoutSeconds", "None"),
  {
    label: "On timeout",
    control: "select",
    at: ["timeoutPolicy"],
    options: [alertOnly, timeOutRun],
    placeholder: alertOnly.label,
  },
  { label: "Workflow to start on failure", control: "suggest", at: ["failureWorkflow"], options: workflows },
  owner,
  { label: "Restartable", control: "toggle", at: ["restartable"], on: true, help: "A completed run can be restarted." },
  { label: "Accepts skills", control: "toggle", at: ["allowSkills"], on: true, help: "Tasks can be added to a live run." },
];

export const taskDefFields: Field[] = [
  description,
  { label: "Inputs", control: "names", at: ["inputKeys"], help: "The editor fills these in when the task is added." },
  { label: "Outputs", control: "names", at: ["outputKeys"], help: "The editor offers these to later tasks." },
  { label: "Retries", control: "integer", at: ["retryCount"], placeholder: "3" },
  seconds("Delay before a retry", "retryDelaySeconds", "60"),
  {
    label: "Backoff",
    control: "select",
    at: ["retryLogic"],
    placeholder: "None",
    options: [
      { value: "FIXED", label: "None" },
      { value: "LINEAR_BACKOFF", label: "Linear" },
      { value: "EXPONENTIAL_BACKOFF", label: "Exponential" },
    ],
  },
  seconds("Response timeout", "responseTimeoutSeconds", "3600", "How long a worker may stay silent before the task is retried."),
  seconds("Timeout of an attempt", "timeoutSeconds", "None"),
  {
    label: "On timeout",
    control: "select",
    at: ["timeoutPolicy"],
    placeholder: timeOutRun.label,
    options: [timeOutRun, { value: "RETRY", label: "Retry" }, alertOnly],
  },
  { label: "Running at once", control: "integer", at: ["concurrentExecLimit"], placeholder: "No limit" },
  { label: "Rate limit", control: "integer", at: ["rateLimitPerFrequency"], placeholder: "No limit" },
  seconds("Rate limit's window", "rateLimitFrequencyInSeconds", "1"),
  { label: "Default inputs", control: "members", at: ["inputTemplate"], noun: "default" },
  owner,
];
