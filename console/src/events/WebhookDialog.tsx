import { Select, TagsInput, TextInput } from "@mantine/core";
import { formatJson, type Stored } from "../api";
import { FormDialog } from "../ui/dialog";
import { FieldRow, JsonField, objectIn, useFields } from "../ui/fields";
import type { Submission } from "../ui/submission";
import { useWorkflowNames } from "../ui/workflows";
import { t } from "./text";
import { verifiers, type Webhook, webhookRoute } from "./webhook";

/** A workflow keeps the version that it has, and a new one gets the latest. */
const withVersions = (names: string[], old: Record<string, number> = {}) =>
  Object.fromEntries(names.map((name) => [name, Object.hasOwn(old, name) ? old[name] : 0]));

const defaultIds: Record<string, string> = { STRIPE: "$.id", STANDARD_WEBHOOKS: "webhook-id" };

export function WebhookDialog({ stored }: { stored?: Stored<Webhook> }) {
  const webhook = stored?.value;
  const workflows = useWorkflowNames();
  const form = useFields(
    {
      name: webhook?.name ?? "",
      verifier: (webhook?.verifier ?? "HMAC_BASED") as string,
      secretValue: webhook?.secretValue ?? "",
      headerKey: webhook?.headerKey ?? "",
      headers: webhook?.headers ? formatJson(webhook.headers) : "",
      idPath: webhook?.idPath ?? "",
      idHeader: webhook?.idHeader ?? "",
      workflowsToStart: Object.keys(webhook?.workflowsToStart ?? {}),
      receivers: Object.keys(webhook?.receiverWorkflowNamesToVersions ?? {}),
    },
    { receivers: ["receiverWorkflowNamesToVersions"] },
  );
  const { values, value, text } = form;
  const { name, verifier } = values;
  const signs = verifier !== "HEADER_BASED";
  const hasHeaders = !signs || (webhook?.headers !== undefined && verifier === webhook.verifier);
  const defaultId = defaultIds[verifier] ?? "";

  async function submit({ base, exists, review, save }: Submission<Webhook>) {
    const body = {
      ...base,
      name,
      verifier,
      secretValue: signs ? values.secretValue : undefined,
      headerKey: verifier === "HMAC_BASED" ? values.headerKey : undefined,
      headers: hasHeaders ? objectIn(t("Headers"), values.headers) : {},
      idPath: values.idPath || undefined,
      idHeader: values.idHeader || undefined,
      workflowsToStart: withVersions(values.workflowsToStart, base?.workflowsToStart),
      receiverWorkflowNamesToVersions: withVersions(values.receivers, base?.receiverWorkflowNamesToVersions),
    };
    await review("/metadata/webhook/review", body);
    await (exists ? save("PUT", webhookRoute(base?.id), body) : save("POST", "/metadata/webhook", body));
  }

  const names = { data: workflows, limit: 50, splitChars: [] };
  return (
    <FormDialog
      title={webhook ? t("Edit {{name}}", { name }) : t("New webhook")}
      verb={t("Save")}
      size="lg"
      form={form}
      stored={stored}
      submit={submit}
      done={t("Saved {{name}}.", { name })}
    >
      <FieldRow>
        <TextInput label={t("Name")} required disabled={Boolean(webhook)} data-autofocus {...text("name")} />
        <Select label={t("Verified by")} data={verifiers} allowDeselect={false} {...value("verifier")} />
      </FieldRow>
      {signs && (
        <TextInput
          label={t("Signing secret")}
          description={t("The provider's key, or ${workflow.secrets.NAME}. A stored key shows as ***, which keeps it.")}
          required
          autoComplete="off"
          spellCheck={false}
          {...text("secretValue")}
        />
      )}
      {verifier === "HMAC_BASED" && (
        <TextInput label={t("Header with the signature")} placeholder="x-hub-signature-256" required {...text("headerKey")} />
      )}
      {hasHeaders && (
        <JsonField
          label={t("Headers")}
          description={t("The names and values that a delivery must have. A stored value shows as ***, which keeps it.")}
          height={84}
          {...value("headers")}
        />
      )}
      <FieldRow>
        <TextInput
          label={t("JSONPath of a delivery's id")}
          placeholder={defaultId.startsWith("$") ? defaultId : ""}
          {...text("idPath")}
        />
        <TextInput
          label={t("Or header with its id")}
          placeholder={defaultId.startsWith("$") ? "" : defaultId}
          {...text("idHeader")}
        />
      </FieldRow>
      <TagsInput label={t("Workflows to start")} {...names} {...value("workflowsToStart")} />
      <TagsInput label={t("Workflows that wait for it")} {...names} {...value("receivers")} />
    </FormDialog>
  );
}
