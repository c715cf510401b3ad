import type { Page } from "playwright-core";
import { eventually, type Reply, type Server } from "./harness";

export const toast = (page: Page, color: string, text: string) => page.locator(`[data-color=${color}]`).getByText(text).waitFor();

/** Submits the open dialog, which may stay open. */
export const press = (page: Page, verb: string) =>
  page.getByRole("dialog").getByRole("button", { name: verb, exact: true }).click();

export const refusal = (page: Page, text: string | RegExp) => page.getByRole("dialog").getByText(text).first().waitFor();

export const define = ({ api }: Server, name: string, tasks: object[], more = {}) =>
  api("PUT", "/metadata/workflow", [{ name, version: 1, tasks, ...more }]);

export const tasksOf = async ({ api }: Server, id: string): Promise<Reply[]> => (await api("GET", `/workflow/${id}`)).tasks;

/** Ends a run's open task, as someone else would. */
export const answer = ({ api }: Server, id: string, ref: string, status: string, output = {}) =>
  api("POST", `/tasks/${id}/${ref}/${status}?workerid=colleague`, output);

export const countOf = async ({ api }: Server, workflow: string): Promise<number> =>
  (await api("GET", `/workflow/search?query=workflowType=${workflow}`)).totalHits;

export const schedule = ({ api }: Server, name: string, workflow: object, more = {}) =>
  api("POST", "/scheduler/schedules", { name, cronExpression: "0 0 2 29 2 *", startWorkflowRequest: workflow, ...more });

/** Submits a dialog twice. The first request takes effect, but its reply is lost. */
export async function submitTwice(page: Page, route: string, verb: string) {
  await page.route(route, (request) => request.fetch().then(() => request.abort()), { times: 1 });
  await press(page, verb);
  await refusal(page, "No reply came");
  await eventually(() => press(page, verb));
  await page.getByRole("dialog").waitFor({ state: "detached" });
}
