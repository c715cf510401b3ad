import { SegmentedControl, Text, Textarea } from "@mantine/core";
import { api, path, queryString, type Schema } from "../api";
import { JsonView } from "../ui/Code";
import { FormDialog } from "../ui/dialog";
import { JsonField, objectIn, useFields } from "../ui/fields";
import { t } from "./text";

export function StartDialog({ name }: { name: string }) {
  const form = useFields({ prompt: "", context: "{}" });
  const { prompt, context } = form.values;
  return (
    <FormDialog
      title={t("Start {{name}}", { name })}
      verb={t("Start")}
      needs="operator"
      form={form}
      submit={({ key }) =>
        api.post("/agent/start", { name, prompt, context: objectIn(t("Context"), context), idempotencyKey: key })
      }
      done={t("Started {{name}}", { name })}
    >
      <Textarea label={t("Prompt")} autosize minRows={3} data-autofocus {...form.text("prompt")} />
      <JsonField
        label={t("Context")}
        description={t("The state that its tools start with.")}
        height={80}
        {...form.value("context")}
      />
    </FormDialog>
  );
}

const decisions = [
  { value: "approve", label: t("Approve") },
  { value: "reject", label: t("Reject") },
];

/** Names the task that was shown, so that the answer cannot reach a later question. */
export function RespondDialog({ id, pending }: { id: string; pending: Schema["PendingTool"] }) {
  const form = useFields({ decision: "approve", words: "" });
  const { decision, words } = form.values;
  const isApproval = pending.response_schema !== undefined;
  const rejecting = decision === "reject";
  const answer = isApproval ? { approved: !rejecting, reason: words } : { message: words };
  const verdict = rejecting ? t("Reject") : t("Approve");
  return (
    <FormDialog
      title={t("Answer the agent")}
      verb={isApproval ? verdict : t("Send")}
      danger={rejecting}
      needs="viewer"
      size="lg"
      form={form}
      submit={() => api.post(path`/agent/${id}/respond` + queryString({ taskId: pending.taskId }), answer)}
      done={t("Answered")}
    >
      <Text className="wrap">
        <bdi>{pending.title || pending.taskRefName}</bdi>
      </Text>
      {pending.toolCalls && <JsonView label={t("Tool calls")} value={pending.toolCalls} maxHeight={240} />}
      {pending.content !== undefined && <JsonView label={t("Held back")} value={pending.content} maxHeight={240} />}
      {isApproval && <SegmentedControl aria-label={t("Decision")} data={decisions} {...form.value("decision")} />}
      <Textarea label={isApproval ? t("Reason") : t("Your answer")} autosize minRows={2} {...form.text("words")} />
    </FormDialog>
  );
}
