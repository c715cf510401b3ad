import { Checkbox, SegmentedControl, Text, TextInput } from "@mantine/core";
import { api, path } from "../api";
import { ObjectField } from "../form/ObjectField";
import { FormDialog } from "../ui/dialog";
import { JsonField, objectIn, useFields } from "../ui/fields";
import { humanize } from "../ui/format";
import type { Attempt, Outline } from "./outline";

export function TerminateDialog({ run }: { run: Outline }) {
  const { values, text, flag } = useFields({ reason: "", triggerFailureWorkflow: false });
  const submit = () => api.delete(path`/workflow/${run.workflowId}`, values);
  return (
    <FormDialog title="Terminate this run?" verb="Terminate" danger submit={submit} done="Terminated the run.">
      <Text size="sm">Its open tasks are cancelled, and its children are terminated too.</Text>
      <TextInput label="Reason" data-autofocus {...text("reason")} />
      <Checkbox label="Start its failure workflow, if it has one" {...flag("triggerFailureWorkflow")} />
    </FormDialog>
  );
}

export function RestartDialog({ run }: { run: Outline }) {
  const { values, flag } = useFields({ useLatestDefinitions: false });
  const submit = () => api.post(path`/workflow/${run.workflowId}/restart`, undefined, values);
  return (
    <FormDialog title="Restart this run?" verb="Restart" submit={submit} done="Restarted the run.">
      <Text size="sm">It begins again with the same input and repeats every task. Its history is erased.</Text>
      <Checkbox label="Use the latest version of the definition" {...flag("useLatestDefinitions")} />
    </FormDialog>
  );
}

export function RerunDialog({ run, attempt }: { run: Outline; attempt: Attempt }) {
  const { values, value } = useFields({ input: "" });
  const submit = () =>
    api.post(path`/workflow/${run.workflowId}/rerun`, {
      reRunFromTaskId: attempt.taskId,
      taskInput: values.input.trim() ? objectIn("Task input", values.input) : undefined,
    });
  return (
    <FormDialog
      title={`Rerun from ${attempt.ref}?`}
      verb="Rerun"
      size="lg"
      submit={submit}
      done={`Running again from ${attempt.ref}.`}
    >
      <Text size="sm">This task and all that came after it are run again, and their results are erased.</Text>
      <JsonField label="Task input" description="Leave it empty to keep the input that the task had." {...value("input")} />
    </FormDialog>
  );
}

export function CompleteDialog({ run, taskId, name }: { run: Outline; taskId: string; name: string }) {
  const { values, value, text } = useFields({ status: "COMPLETED", output: "{}", reason: "" });
  const failing = values.status === "FAILED";
  const submit = () =>
    api.post("/tasks", {
      workflowInstanceId: run.workflowId,
      taskId,
      status: values.status,
      outputData: objectIn("Output", values.output),
      reasonForIncompletion: failing ? values.reason : undefined,
    });
  const outcomes = [
    { value: "COMPLETED", label: "Succeeded" },
    { value: "FAILED", label: "Failed" },
  ];
  return (
    <FormDialog
      title={`Complete ${name}`}
      verb={failing ? "Fail the task" : "Complete"}
      danger={failing}
      size="lg"
      submit={submit}
      done={`Sent the result of ${name}.`}
    >
      <SegmentedControl aria-label="Outcome" data={outcomes} {...value("status")} />
      {failing && <TextInput label="Reason" {...text("reason")} />}
      <ObjectField label="Output" {...value("output")} />
    </FormDialog>
  );
}

interface Answer {
  verdict: string;
  reason?: string;
}

/** Throws a verdict that is not among those hoped for. */
export function accepted([answer]: Answer[], hoped: string[]): string {
  const { verdict = "", reason } = answer ?? {};
  if (!hoped.includes(verdict)) throw new Error(`${humanize(verdict)}: ${reason ?? "the run already has this"}`);
  return verdict;
}

export function SignalDialog({ run }: { run: Outline }) {
  const { values, value, text } = useFields({ name: "", payload: "{}" });
  async function submit() {
    const signal = { workflowId: run.workflowId, name: values.name, payload: objectIn("Payload", values.payload) };
    accepted(await api.post("/signals", [signal]), ["ACCEPTED"]);
  }
  return (
    <FormDialog title="Send a signal" verb="Send" size="lg" submit={submit} done={`Sent ${values.name}.`}>
      <TextInput
        label="Name"
        description="It waits in the run until a PULL_WORKFLOW_MESSAGES task takes it."
        required
        data-autofocus
        {...text("name")}
      />
      <ObjectField label="Payload" {...value("payload")} />
    </FormDialog>
  );
}
