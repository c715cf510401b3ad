import { Alert, Checkbox, Input, SegmentedControl, Text, TextInput } from "@mantine/core";
import { use } from "react";
import { api, formatJson, type JsonObject, neutral, path, refusalAt, type Schema } from "../api";
import { AnswerDialog } from "../approvals/AnswerDialog";
import { ObjectField } from "../form/ObjectField";
import { JsonView } from "../ui/Code";
import { Editing, FormDialog } from "../ui/dialog";
import { objectIn, useFields } from "../ui/fields";
import { humanize } from "../ui/format";
import { IdentityContext } from "../ui/role";
import type { Submission } from "../ui/submission";
import { type Outline, UNDER_WAY } from "./outline";
import { t } from "./text";

type Task = Schema["Task"];

export function TerminateDialog({ run }: { run: Outline }) {
  const form = useFields({ reason: "", triggerFailureWorkflow: false });
  const submit = () => api.delete(path`/workflow/${run.workflowId}`, { ...form.values, ifOpen: true });
  return (
    <FormDialog
      title={t("Terminate this run?")}
      verb={t("Terminate")}
      danger
      form={form}
      submit={submit}
      done={t("Terminated the run.")}
    >
      <Text size="sm">
        {t("Its open tasks are cancelled, and its children are terminated too.")} {t("Nothing is undone.")}
      </Text>
      <TextInput label={t("Reason")} data-autofocus {...form.text("reason")} />
      <Checkbox label={t("Start its failure workflow, if it has one")} {...form.flag("triggerFailureWorkflow")} />
    </FormDialog>
  );
}

export function RestartDialog({ run }: { run: Outline }) {
  const form = useFields({ useLatestDefinitions: false });
  const submit = () => api.post(path`/workflow/${run.workflowId}/restart`, undefined, form.values);
  return (
    <FormDialog
      title={t("Restart this run?")}
      verb={t("Restart")}
      danger
      form={form}
      submit={submit}
      done={t("Restarted the run.")}
    >
      <Text size="sm">{t("It begins again with the same input and repeats every task. Its history is erased.")}</Text>
      <Checkbox label={t("Use the latest version of the definition")} {...form.flag("useLatestDefinitions")} />
    </FormDialog>
  );
}

/** What the server shows in place of a masked value, as JSON. */
const MASK = '"***"';

function RerunForm({ task }: { task: Task }) {
  const { taskId, workflowInstanceId, referenceTaskName: name, inputData } = task;
  const form = useFields({ input: formatJson(inputData) });
  async function submit() {
    const taskInput = objectIn(t("Task input"), form.values.input);
    const [before, after] = [JSON.stringify(inputData), JSON.stringify(taskInput)];
    if (before !== after && before.includes(MASK) && after.includes(MASK)) {
      throw refusalAt("input", t("A hidden value would be saved as ***. Type it again, or leave the whole input as it was."));
    }
    const request = { reRunFromTaskId: taskId, taskInput: before === after ? undefined : taskInput };
    await api.post(path`/workflow/${workflowInstanceId}/rerun`, request);
  }
  return (
    <FormDialog
      title={t("Rerun from {{name}}?", { name })}
      verb={t("Rerun")}
      size="lg"
      form={form}
      submit={submit}
      done={t("Running again from {{name}}.", { name })}
    >
      <Text size="sm">{t("This task and all that came after it are run again, and their results are erased.")}</Text>
      <ObjectField label={t("Task input")} description={t("The task gets exactly this.")} {...form.value("input")} />
    </FormDialog>
  );
}

export const RerunDialog = ({ taskId }: { taskId: string }) => (
  <Editing<Task> route={path`/tasks/${taskId}`}>{({ value }) => <RerunForm task={value} />}</Editing>
);

const outcomes = [
  { value: "COMPLETED", label: t("Succeeded") },
  { value: "FAILED", label: t("Failed") },
];

function CompleteForm({ task }: { task: Task }) {
  const { taskId, workflowInstanceId, referenceTaskName: name, inputData } = task;
  const sender = use(IdentityContext).name;
  const form = useFields({ status: "COMPLETED", output: "{}", reason: "" });
  const { values, value, text } = form;
  const failing = values.status === "FAILED";
  const submit = ({ key }: Submission) =>
    api.post("/tasks", {
      workflowInstanceId,
      taskId,
      status: values.status,
      outputData: objectIn(t("Output"), values.output),
      reasonForIncompletion: failing ? values.reason : undefined,
      ifOpen: true,
      // By this the server tells a repeat of this answer from the same answer by someone else.
      workerId: [sender, key.slice(0, 18)].filter(Boolean).join(" "),
    });
  return (
    <FormDialog
      title={t("Complete {{name}}", { name })}
      verb={failing ? t("Fail the task") : t("Complete")}
      danger={failing}
      size="lg"
      form={form}
      submit={submit}
      done={t("Sent the result of {{name}}.", { name })}
    >
      {!UNDER_WAY.includes(task.status) && (
        <Alert color="orange">{t("This task has ended already: {{status}}.", { status: humanize(task.status) })}</Alert>
      )}
      <Input.Wrapper label={t("What you are answering")} labelElement="div">
        <JsonView label={t("What you are answering")} value={inputData} maxHeight={200} />
      </Input.Wrapper>
      <SegmentedControl aria-label={t("Outcome")} data={outcomes} {...value("status")} />
      {failing && <TextInput label={t("Reason")} {...text("reason")} />}
      <ObjectField label={t("Output")} {...value("output")} />
    </FormDialog>
  );
}

/** A HUMAN task with a form or assignees is answered as in the inbox. */
function Completing({ task }: { task: Task }) {
  const { title, assignees, form, ...input } = task.inputData;
  const schema = form instanceof Object && !Array.isArray(form) ? (form as JsonObject) : undefined;
  if (task.taskType !== "HUMAN" || !(schema || assignees)) return <CompleteForm task={task} />;
  const { taskId, referenceTaskName: ref } = task;
  return <AnswerDialog approval={{ taskId, ref, title: typeof title === "string" ? title : ref, form: schema, input }} />;
}

export const CompleteDialog = ({ taskId }: { taskId: string }) => (
  <Editing<Task> route={path`/tasks/${taskId}`}>{({ value }) => <Completing task={value} />}</Editing>
);

interface Answer {
  verdict: string;
  reason?: string;
}

/** Throws a verdict that is not among those hoped for. DUPLICATE is what a repeat after a lost reply gets. */
export function accepted([answer]: Answer[], hoped: string[]): string {
  const { verdict = "", reason = "" } = answer ?? {};
  if (![...hoped, "DUPLICATE"].includes(verdict)) throw new Error(`${humanize(verdict)}: ${reason}`);
  return verdict;
}

export const alreadyHas = (name: string) => neutral(t("The run has {{name}} already.", { name }));

export function SignalDialog({ run }: { run: Outline }) {
  const form = useFields({ name: "", payload: "{}" });
  const { name, payload } = form.values;
  async function submit({ key }: Submission) {
    const signal = { id: key, workflowId: run.workflowId, name, payload: objectIn(t("Payload"), payload) };
    accepted(await api.post("/signals", [signal]), ["ACCEPTED"]);
  }
  return (
    <FormDialog
      title={t("Send a signal")}
      verb={t("Send")}
      size="lg"
      form={form}
      submit={submit}
      done={t("Sent {{name}}.", { name })}
    >
      <TextInput
        label={t("Name")}
        description={t("It waits in the run until a PULL_WORKFLOW_MESSAGES task takes it.")}
        required
        data-autofocus
        {...form.text("name")}
      />
      <ObjectField label={t("Payload")} {...form.value("payload")} />
    </FormDialog>
  );
}
