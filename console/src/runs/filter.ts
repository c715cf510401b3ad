import { labelPairs } from "../ui/fields";
import { t } from "./text";

export const statuses = ["RUNNING", "PAUSED", "COMPLETED", "FAILED", "TIMED_OUT", "TERMINATED"];
export const UNSUCCESSFUL = "FAILED,TIMED_OUT";

const HOUR = 3_600_000;
export const spans = [
  { value: "1h", label: t("Last hour"), millis: HOUR },
  { value: "6h", label: t("Last 6 hours"), millis: 6 * HOUR },
  { value: "24h", label: t("Last 24 hours"), millis: 24 * HOUR },
  { value: "7d", label: t("Last 7 days"), millis: 7 * 24 * HOUR },
];

/** Makes text one value of the search language. */
export const quote = (text: string) => `"${text.replace(/["\\]/g, "\\$&")}"`;

/** Turns the URL's filter into the search language. */
function searchQuery(params: URLSearchParams, now: number): string {
  const terms: string[] = [];
  const add = (name: string, term: (value: string) => string) => {
    const value = params.get(name)?.trim();
    if (value) terms.push(term(value));
  };
  add("workflow", (name) => `workflowType = ${quote(name)}`);
  add("status", (listed) => `status IN (${listed.split(",").map(quote).join(", ")})`);
  add("correlationId", (id) => `correlationId = ${quote(id)}`);
  add("partition", (partition) => `partition = ${quote(partition)}`);
  add("compensation", (state) => `compensation = ${quote(state)}`);
  add("from", (millis) => `startTime > ${Number(millis) - 1}`);
  add("to", (millis) => `startTime < ${Number(millis)}`);
  add("query", (query) => `(${query})`);
  const span = spans.find(({ value }) => value === params.get("since"));
  if (span) terms.push(`startTime > ${now - span.millis}`);
  for (const [key, value] of labelPairs(params.getAll("label"))) {
    terms.push(value ? `labels.${quote(key)} = ${quote(value)}` : `labels.${quote(key)} IS NOT NULL`);
  }
  return terms.join(" AND ");
}

/** The search for the URL's filter. A queue is matched by tasks, which no other filter can be combined with. */
export function searchOf(params: URLSearchParams, now: number) {
  const queue = params.get("queue");
  if (queue) {
    const domain = params.get("domain");
    const where = domain ? `queueDomain = ${quote(domain)}` : "queueDomain IS NULL";
    return { route: "/workflow/search-by-tasks", query: `taskType = ${quote(queue)} AND status = SCHEDULED AND ${where}` };
  }
  return { route: "/workflow/search", query: searchQuery(params, now), freeText: params.get("text")?.trim() };
}
