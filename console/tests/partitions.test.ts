import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { consoleSuite, eventually, type Server } from "./harness";
import { button, confirm, field } from "./page";
import { awaitStatus, operator } from "./shop";

const test = consoleSuite();

const awaits = (name: string, ref: string) => operator(ref, "AWAIT_WORKFLOW", { inputParameters: { name } });
const cell = (page: Page, workflow: string, partition: string, standing: string) =>
  button(page, `${workflow} ${partition}: ${standing}`);
const start = ({ api }: Server, name: string, partition: string) => api("POST", "/workflow", { name, partition });
const ORDERS = "<b>orders</b>";

test("the grid shows each night, why one waits, and redoes one with a preview", async (page, server) => {
  await page.goto("/partitions");
  await page.getByText("No run has a partition").waitFor();
  await server.api("PUT", "/metadata/workflow", [
    { name: ORDERS, tasks: [operator("load", "NOOP")] },
    { name: "demand", tasks: [awaits(ORDERS, "orders")] },
    { name: "report", tasks: [awaits("demand", "demand")] },
  ]);
  await start(server, ORDERS, "2020-03-01");
  await start(server, "demand", "2020-03-01");
  await awaitStatus(server, await start(server, "report", "2020-03-01"), "COMPLETED");
  await start(server, ORDERS, "2020-03-01");
  await start(server, "report", "2020-03-03");

  await cell(page, "demand", "2020-03-02", "No run").waitFor();
  await cell(page, "report", "2020-03-03", "Running").click();
  const waits = page.getByRole("region", { name: "What it waits for" });
  await waits.getByText("no run").waitFor();
  await waits.getByRole("button", { name: "Go to demand" }).click();
  await page.getByRole("region", { name: "demand 2020-03-03" }).getByRole("button", { name: "Start a run" }).click();
  assert.equal(await field(page, "Partition").inputValue(), "2020-03-03");
  await confirm(page, "Start");
  await page.getByRole("link", { name: "See the partition" }).click();
  await page.getByRole("region", { name: `${ORDERS} 2020-03-03` }).waitFor();

  await page.goto("/partitions");
  await cell(page, "report", "2020-03-01", "Completed, stale").click();
  await page.keyboard.press("ArrowUp");
  await page.getByRole("region", { name: "demand 2020-03-01" }).getByRole("button", { name: "Redo" }).click();
  const preview = page.getByRole("region", { name: "What will be redone" });
  await preview.getByText("2 runs will be redone").waitFor();
  await field(page, "Also redo everything downstream").uncheck();
  await preview.getByText("1 run will be redone").waitFor();
  await field(page, "Also redo everything downstream").check();
  await preview.getByText("report").waitFor();
  await confirm(page, "Redo");
  await cell(page, "report", "2020-03-01", "Completed").waitFor();
  assert.equal((await server.api("GET", "/workflow/search?query=partition = '2020-03-01'")).totalHits, 6);

  await page.getByText("Graph", { exact: true }).click();
  const web = page.getByRole("region", { name: "Which workflow needs which" });
  await web.getByRole("button", { name: ORDERS }).click();
  assert.equal(await web.locator(".web-wire").count(), 2);
  await page.getByRole("region", { name: `${ORDERS} 2020-03-01` }).waitFor();
});

test("a rule for a late partition is saved from its form", async (page, server) => {
  await page.goto("/alerts");
  await button(page, "New rule").first().click();
  await field(page, "Name").fill("late");
  await field(page, "When").click();
  await page.getByRole("option", { name: "A partition is late" }).click();
  await field(page, "Workflow").fill("report");
  await field(page, "Complete by").fill("07:00");
  await field(page, "Send to").fill("conductor:late");
  await confirm(page, "Save");
  await page.getByText("Yesterday's partition of report is not complete by 07:00").waitFor();
  const { type, at, seconds } = await eventually(() => server.api("GET", "/metadata/alerts/late"));
  assert.deepEqual([type, at, seconds], ["PARTITION_LATE", "07:00", undefined]);
});
