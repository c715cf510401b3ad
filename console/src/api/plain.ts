import { ApiError } from "./http";
import { t } from "./text";
import type { ValidationError } from "./types";

/** The API's names that its messages use, in the words of the forms. */
const words = new Map(
  Object.entries({
    backoffScaleFactor: t("backoff factor"),
    concurrentExecLimit: t("running at once"),
    correlationId: t("correlation id"),
    cronExpression: t("cron expression"),
    groupSeconds: t("grouping time"),
    haltAfterFailures: t("failures before a halt"),
    inputParameters: t("input"),
    outputParameters: t("output"),
    overlapPolicy: t("overlap policy"),
    ownerEmail: t("owner's email"),
    pollTimeoutSeconds: t("poll timeout"),
    rateLimitFrequencyInSeconds: t("rate limit's period"),
    rateLimitPerFrequency: t("rate limit"),
    responseTimeoutSeconds: t("response timeout"),
    retryCount: t("retries"),
    retryDelaySeconds: t("retry delay"),
    scheduleEndTime: t("end time"),
    scheduleName: t("schedule"),
    scheduleStartTime: t("start time"),
    startWorkflowRequest: t("run to start"),
    taskRefName: t("task's reference"),
    taskReferenceName: t("reference name"),
    taskType: t("task type"),
    timeoutPolicy: t("timeout policy"),
    timeoutSeconds: t("timeout"),
    totalTimeoutSeconds: t("total timeout"),
    workflowId: t("run id"),
    workflowName: t("workflow"),
    zoneId: t("time zone"),
  }),
);

/** Names that are plain English already, so they are translated in a path but left alone in a sentence. */
const places = new Map([
  ...words,
  ...Object.entries({
    action: t("action"),
    actions: t("action"),
    active: t("active"),
    condition: t("condition"),
    description: t("description"),
    event: t("event"),
    input: t("input"),
    labels: t("labels"),
    name: t("name"),
    paused: t("paused"),
    start_workflow: t("run to start"),
    tasks: t("task"),
    template: t("template"),
    version: t("version"),
  }),
]);

const moments = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long", hourCycle: "h23" });

/** Rewrites the API's names and epoch milliseconds in a message. Quotes, references and paths are the user's, and stay. */
export function plainly(message: string): string {
  return message.replace(/"[^"]*"|(?<!\w)'[^']*'|\$\{[^}]*\}|[\w$]+([-.:/]\w+)*/g, (word) =>
    /^[12]\d{12}$/.test(word) ? moments.format(Number(word)) : (words.get(word) ?? word),
  );
}

/** Turns actions[0].start_workflow into "action 1 › run to start". */
export const placeOf = (path: string) =>
  path
    .split(".")
    .map((step) => step.replace(/^\w+/, (name) => places.get(name) ?? name.replaceAll("_", " ")))
    .map((step) => step.replace(/\[(\d+)\]/g, (_, index) => ` ${Number(index) + 1}`).trim())
    .join(" › ");

/** A refusal as a list of faults. */
export function faultsOf(error: Error): ValidationError[] {
  if (!(error instanceof ApiError)) return [{ path: "", message: error.message }];
  return error.validationErrors.length ? error.validationErrors : [{ path: "", message: error.message }];
}

export const sentenceOf = ({ path, message }: ValidationError) => (path ? `${placeOf(path)}: ` : "") + plainly(message);

/** Refuses a form for what one field holds, as the server would. */
export const refusalAt = (path: string, message: string) => new ApiError(400, message, [{ path, message }]);
