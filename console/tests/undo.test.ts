import assert from "node:assert/strict";
import { define, toast } from "./desk";
import { consoleSuite, eventually, type Server } from "./harness";
import { button, card, confirm, field } from "./page";
import { start, task } from "./shop";

const test = consoleSuite();

const once = { retryCount: 0 };
const undoable = (name: string, undoing: string) => task(name, {}, { compensate: task(undoing, {}, once) });
const order = [undoable("coupon", "return_coupon"), undoable("stock", "release_stock"), task("pay", {}, once)];

async function work(server: Server, type: string, status = "COMPLETED", reasonForIncompletion?: string) {
  const [{ workflowInstanceId, taskId }] = await eventually(async () => {
    const tasks = await server.api("GET", `/tasks/poll/batch/${type}?workerid=w`);
    assert.equal(tasks.length, 1);
    return tasks;
  });
  await server.api("POST", "/tasks", { workflowInstanceId, taskId, status, reasonForIncompletion });
}

test("a failed undoing needs attention, and is marked as done by hand", async (page, server) => {
  await define(server, "order", order);
  const id = await start(server, "order");
  await work(server, "coupon");
  await work(server, "stock");
  await work(server, "pay", "FAILED", "declined");
  await page.goto(`/runs/${id}`);
  await card(page, "stock").getByText("undoing").waitFor();
  await work(server, "release_stock", "FAILED", "the warehouse is down");
  await work(server, "return_coupon");
  await card(page, "stock").getByText("undo failed").waitFor();
  await page.locator('[data-ref="coupon"][data-undone]').waitFor();
  await page.getByRole("region", { name: "What was not undone" }).getByText("the warehouse is down").waitFor();
  await page.getByRole("region", { name: "Why it ended" }).getByText("declined").waitFor();
  assert.equal(await button(page, "Retry").getAttribute("aria-disabled"), "true");
  await card(page, "coupon").click();
  await button(page, "return_coupon").click();
  await page.getByText("It undoes coupon").waitFor();

  await page.goto("/runs?compensation=FAILED");
  await page.getByRole("row", { name: "order" }).getByText("Undo failed").waitFor();
  await page.goto("/");
  await page.getByRole("link", { name: "1 run of order could not be undone" }).click();
  await button(page, "Undo").click();
  await field(page, "release_stock").check();
  await confirm(page, "Undo");
  await page.locator("header [data-status=UNDONE]").waitFor();
  assert.equal((await server.api("GET", `/workflow/${id}`)).tasks.at(-1).status, "SKIPPED");

  await page.goto("/alerts");
  await button(page, "New rule").first().click();
  await field(page, "Name").fill("leaks");
  await field(page, "When").click();
  await page.getByRole("option", { name: "An undoing fails" }).click();
  await field(page, "Send to").fill("conductor:leaks");
  await confirm(page, "Save");
  assert.equal((await server.api("GET", "/metadata/alerts/leaks")).type, "COMPENSATION_FAILED");
});

test("runs are cancelled, one by one or together", async (page, server) => {
  await define(server, "basket", [undoable("hold", "let_go"), task("wait_for_payment")]);
  const id = await start(server, "basket");
  await work(server, "hold");
  await page.goto(`/runs/${id}`);
  await button(page, "Cancel run").click();
  await field(page, "Reason").fill("changed her mind");
  await confirm(page, "Cancel the run");
  await page.locator("header [data-status=UNDOING]").waitFor();
  await work(server, "let_go");
  await page.getByRole("region", { name: "Why it ended" }).getByText("changed her mind").waitFor();
  await page.locator('[data-ref="hold"][data-undone]').waitFor();

  const others = [await start(server, "basket"), await start(server, "basket")];
  await page.goto("/runs?workflow=basket&status=RUNNING");
  await page.getByText("2 runs").waitFor();
  await page.getByLabel("Select all on this page").check();
  await button(page, "Cancel runs").click();
  await confirm(page, "Cancel runs");
  await toast(page, "teal", "Cancelling 2 runs.");
  for (const other of others) assert.equal((await server.api("GET", `/workflow/${other}`)).status, "TERMINATED");
});

test("the editor gives a task an undoing, and a copy one of its own", async (page, server) => {
  await define(server, "charging", [task("charge")]);
  await page.goto("/definitions/edit?name=charging");
  await card(page, "charge").click();
  await button(page, "Undo with…").click();
  await page.getByRole("menuitem").first().click();
  const undoing = page.getByRole("group", { name: "Undone with" });
  await undoing.getByLabel("Task name").first().fill("refund");
  await card(page, "charge").getByText("undo: undo_charge").waitFor();
  await button(page, "Duplicate").click();
  await card(page, "charge_2").getByText("undo: undo_charge_2").waitFor();
  await button(page, "Remove the undoing").click();
  await button(page, "Undo with…").waitFor();
  await page.getByRole("tab", { name: "JSON" }).click();
  const text = await page.locator(".cm-content").innerText();
  assert.equal(text.match(/"compensate"/g)?.length, 1);
  assert.match(text, /"name": "refund"/);
});
