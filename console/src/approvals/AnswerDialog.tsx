import { SegmentedControl, Textarea } from "@mantine/core";
import { lazy, Suspense } from "react";
import { ApiError, api, type JsonObject, path, type Schema } from "../api";
import { ObjectField } from "../form/ObjectField";
import { JsonView } from "../ui/Code";
import { FormDialog } from "../ui/dialog";
import { Facts } from "../ui/Facts";
import { objectIn, useFields } from "../ui/fields";
import { Loading } from "../ui/states";
import { t } from "./text";

export type Approval = Schema["Approval"];

const SchemaForm = lazy(() => import("./SchemaForm"));

const decisions = [
  { value: "COMPLETED", label: t("Approve") },
  { value: "FAILED", label: t("Reject") },
];

const isPlain = (value: unknown) => value === null || typeof value !== "object" || JSON.isRawJSON(value);

/** Shows plain values as a list, which reads better on a phone than JSON does. */
function Details({ input }: { input: JsonObject }) {
  const members = Object.entries(input);
  const plain = members.filter(([, value]) => isPlain(value));
  const nested = members.filter(([, value]) => !isPlain(value));
  const show = (value: unknown) => (typeof value === "string" && value ? value : JSON.stringify(value));
  return (
    <>
      {plain.length > 0 && <Facts items={Object.fromEntries(plain.map(([name, value]) => [name, show(value)]))} />}
      {nested.length > 0 && <JsonView label={t("Details")} value={Object.fromEntries(nested)} maxHeight={200} />}
    </>
  );
}

/** Gives each of the server's complaints, such as "at '/cents': maximum: got 9, want 5", the path of its field. */
function withPaths(error: unknown): never {
  if (!(error instanceof ApiError) || error.status !== 400) throw error;
  const faults = [...error.message.matchAll(/at '\/(.+?)': (.+?)(?=; at '|; missing propert|$)/g)].map(
    ([, pointer = "", message = ""]) => ({ path: pointer.replaceAll("/", "."), message }),
  );
  const missing = error.message.match(/(?<!'): (missing propert[^;]+)|; (missing propert[^;]+)/);
  if (faults.length && missing) faults.push({ path: "", message: missing[1] ?? missing[2] ?? "" });
  throw new ApiError(error.status, error.message, faults);
}

export function AnswerDialog({ approval }: { approval: Pick<Approval, "taskId" | "ref" | "title" | "form" | "input"> }) {
  const { taskId, ref, form: schema, input } = approval;
  const title = approval.title || ref;
  const form = useFields({ status: "COMPLETED", output: "{}", reason: "" });
  const { status, output, reason } = form.values;
  const rejecting = status === "FAILED";
  async function submit() {
    const answer = rejecting ? { status, reason } : { output: objectIn(t("Your answer"), output) };
    await api.post(path`/approvals/${taskId}`, answer).catch(withPaths);
  }
  const drawn =
    schema &&
    (() => (
      <Suspense fallback={<Loading />}>
        <SchemaForm schema={schema} {...form.value("output")} />
      </Suspense>
    ));
  return (
    <FormDialog
      title={title}
      verb={rejecting ? t("Reject") : t("Approve")}
      danger={rejecting}
      size="lg"
      form={form}
      submit={submit}
      done={rejecting ? t("Rejected {{title}}.", { title }) : t("Approved {{title}}.", { title })}
    >
      <Details input={input} />
      <SegmentedControl aria-label={t("Decision")} data={decisions} {...form.value("status")} />
      {rejecting ? (
        <Textarea label={t("Reason")} autosize minRows={2} {...form.text("reason")} />
      ) : (
        <ObjectField label={t("Your answer")} {...form.value("output")}>
          {drawn}
        </ObjectField>
      )}
    </FormDialog>
  );
}
