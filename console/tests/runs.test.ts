import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { consoleSuite, eventually } from "./harness";
import { button, card, confirm, field } from "./page";
import { awaitStatus, BAD_ROW, BUSY, failNight, openShop, start, work } from "./shop";

const test = consoleSuite();

const runIs = (page: Page, status: string) => page.locator(`header [data-status=${status}]`).waitFor();

test("an unused server offers an example, which runs", async (page, server) => {
  await page.goto("/");
  await button(page, "Run hello").click();
  await runIs(page, "COMPLETED");
  await card(page, "greet", "COMPLETED").click();
  await page.getByLabel("The task's output").getByText("Hello, world!").waitFor();
  await openShop(server);
});

test("a failed shard is found from the overview, and only it is retried", async (page, server) => {
  const id = await failNight(server, 12);
  const asked: string[] = [];
  page.on("request", (request) => asked.push(new URL(request.url()).pathname));

  await page.goto("/");
  await page.getByRole("link", { name: "1 run of nightly_sales failed" }).click();
  await card(page, "stores", "FAILED").getByText("9 of 12 · 3 failed").waitFor();
  const errors = page.getByRole("region", { name: "Errors" });
  await errors.getByText(`2 ×${BUSY}`).waitFor();
  await errors.getByText(`1 ×${BAD_ROW}`).waitFor();

  await page.getByRole("button", { name: "store-107" }).click();
  const attempt = page.getByRole("region", { name: "Attempt" });
  await attempt.getByText("total-store-7f9c").waitFor();
  await attempt.getByRole("log").getByText(BAD_ROW).waitFor();

  await button(page, "Retry failed").click();
  const redone: string[] = [];
  await work(server, "total_store", 3, ({ store }) => void redone.push(store));
  assert.deepEqual(redone.sort(), ["store-103", "store-107", "store-110"]);
  await work(server, "publish_report");
  await runIs(page, "COMPLETED");
  assert(
    !asked.includes(`/api/workflow/${id}`) && !asked.includes(`/api/workflow/${id}/tasks`),
    "the page asked for the whole run",
  );
});

test("a wide fork is one node, with its errors grouped", async (page, server) => {
  const readers = Array.from({ length: 30 }, (_, reader) => ({ reader, permissive: true }));
  const id = await start(server, "newsletter", { readers });
  await work(server, "send_mail", 30, ({ reader }) => (reader % 10 === 0 ? "the mailbox is full" : undefined));
  await awaitStatus(server, id, "FAILED");
  await page.goto(`/runs/${id}`);
  await card(page, "readers").getByText("27 of 30 · 3 failed").waitFor();
  assert.equal(await page.locator("[data-ref]").count(), 2);
  await page.getByRole("region", { name: "Errors" }).getByText("3 ×the mailbox is full").waitFor();
  await page.getByRole("region", { name: "Branches" }).getByRole("button", { name: "_send_mail_20" }).click();
  await page.getByRole("log").getByText('"reader":20').waitFor();
});

test("an event is followed from the run that sent it to the run that it started, and back", async (page, server) => {
  const id = await start(server, "order", { amount: 40 });
  for (const type of ["create_order", "pay", "ship"]) await work(server, type);
  await page.goto(`/runs/${id}`);
  await card(page, "announce", "COMPLETED").click();
  await page.getByRole("link", { name: "Show in the event log" }).click();
  await page.getByRole("row", { name: "invoice_paid_orders" }).getByRole("link").last().click();
  await page.getByRole("heading", { name: "invoice", level: 1 }).waitFor();
  await page.getByRole("tab", { name: "Events and callbacks" }).click();
  await page.getByRole("row", { name: "this run" }).getByRole("link", { name: "order" }).click();
  await page.getByRole("heading", { name: "order", level: 1 }).waitFor();
  assert.equal(new URL(page.url()).pathname, `/runs/${id}`);
});

test("a skill is added to a live run, and runs at its place", async (page, server) => {
  const id = await start(server, "order", { amount: 0 });
  await page.goto(`/runs/${id}`);
  const addSkill = async (before: string) => {
    await field(page, "Which task").fill(before);
    await field(page, "Skill id").fill("risk");
    await page.getByRole("dialog").getByRole("button", { name: "Add", exact: true }).click();
  };
  await button(page, "Add skill").click();
  await field(page, "Task type").fill("risk_check");
  await addSkill("create_order");
  await page.getByRole("alert").getByText("Too late").waitFor();
  await addSkill("pay");
  await card(page, "risk").getByText("skill v1").waitFor();

  await work(server, "create_order");
  await card(page, "risk.risk_check", "SCHEDULED").waitFor();
  assert.equal(await card(page, "pay").getAttribute("data-status"), null);
  for (const type of ["risk_check", "pay", "ship"]) await work(server, type);
  await runIs(page, "COMPLETED");
  await card(page, "risk", "COMPLETED").waitFor();
});

test("a run says what it waits for, and is paused, signalled, completed by hand and rerun", async (page, server) => {
  const id = await start(server, "refund", { size: "large" });
  await page.goto(`/runs/${id}`);
  const waits = page.getByRole("region", { name: "What it waits for" });
  await button(page, "Pause").click();
  await waits.getByText("Paused", { exact: true }).waitFor();
  await button(page, "Resume").click();
  await runIs(page, "RUNNING");

  await button(page, "Signal").click();
  await field(page, "Name").fill("nudge");
  await confirm(page, "Send");

  await waits.getByRole("button", { name: "Complete approve" }).click();
  await page.getByRole("group", { name: "Output" }).getByText("JSON", { exact: true }).click();
  await field(page, "Output as JSON").fill('{"ticket": 9007199254740993}');
  await confirm(page, "Complete");
  await runIs(page, "COMPLETED");
  await card(page, "notify").getByText("pass 3").waitFor();

  await page.getByRole("tab", { name: "Timeline" }).click();
  await page.getByRole("button", { name: "remind pass 2" }).waitFor();
  await page.getByRole("button", { name: "approve , Completed" }).click();
  await page.getByLabel("The task's output").getByText("9007199254740993").waitFor();
  await button(page, "Rerun from here").click();
  await confirm(page, "Rerun");
  await runIs(page, "RUNNING");

  await button(page, "Terminate").click();
  await field(page, "Reason").fill("asked twice");
  await confirm(page, "Terminate");
  await page.getByRole("region", { name: "Why it ended" }).getByText("asked twice").waitFor();
});

test("runs are searched in any script, by a filter in the URL, and acted on together", async (page, server) => {
  const refund = (correlationId: string, city: string) =>
    start(server, "refund", { size: "large" }, { correlationId, labels: { 城市: city } });
  const ids = [await refund('订单 "一"', "上海"), await refund("订单二", "上海"), await refund("订单三", "北京")];
  const shows = (count: string) => page.getByRole("status").getByText(count, { exact: true }).waitFor();
  await page.goto("/runs");
  await page.getByLabel("Correlation id").fill('订单 "一"');
  await shows("1 run");
  await page.getByLabel("Correlation id").fill("订单*");
  await shows("3 runs");
  await page.getByPlaceholder("Label, as key=value").fill("城市=上海");
  await page.keyboard.press("Enter");
  await shows("2 runs");
  await page.reload();
  await shows("2 runs");

  await page.getByLabel("Select all on this page").check();
  await button(page, "Pause").click();
  await confirm(page, "Pause");
  const statuses = await Promise.all(ids.map(async (id) => (await server.api("GET", `/workflow/${id}/status`)).status));
  assert.deepEqual(statuses, ["PAUSED", "PAUSED", "RUNNING"]);

  await page.getByLabel("Select all on this page").check();
  await button(page, "Restart").click();
  await page.getByRole("dialog").getByRole("button", { name: "Restart" }).click();
  await page.getByRole("alert").getByText("These were refused").waitFor();
  await page.keyboard.press("Escape");
  await eventually(async () => assert.equal(await page.locator(":focus").innerText(), "Restart"));
});
