import { path, type Schema } from "../api";
import { t } from "./text";

export type Webhook = Schema["Webhook"];

export const webhookRoute = (id = "") => path`/metadata/webhook/${id}`;

export const verifiers = [
  { value: "HMAC_BASED", label: t("HMAC of the body") },
  { value: "STANDARD_WEBHOOKS", label: t("Standard Webhooks signature") },
  { value: "STRIPE", label: t("Stripe signature") },
  { value: "SLACK_BASED", label: t("Slack signature") },
  { value: "HEADER_BASED", label: t("Fixed headers") },
];
