import type { Schema } from "../api";
import { formatCount } from "../ui/format";
import { t, tn } from "./text";

export function TokenCount({ usage, budget }: { usage: Schema["TokenUsage"]; budget?: number }) {
  const parts = { prompt: formatCount(usage.promptTokens), completion: formatCount(usage.completionTokens) };
  return (
    <span title={t("{{prompt}} in prompts, and {{completion}} in replies", parts)}>
      {tn(usage.totalTokens, "{{count}} token", "{{count}} tokens")}
      {budget ? ` · ${t("budget {{budget}}", { budget: formatCount(budget) })}` : null}
    </span>
  );
}
