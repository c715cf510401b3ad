import assert from "node:assert/strict";
import { define, press, refusal, toast } from "./desk";
import { consoleSuite, eventually } from "./harness";
import { button, card, confirm, field } from "./page";
import { operator, start, task } from "./shop";

const test = consoleSuite();

const form = {
  type: "object",
  required: ["cents", "notify"],
  properties: {
    cents: { type: "integer", title: "Amount", maximum: 5000 },
    notify: { type: "boolean", title: "Tell the customer" },
    way: { type: "string", title: "Way", enum: ["card", "voucher"] },
  },
  if: { required: ["way"], properties: { way: { const: "voucher" } } },
  // biome-ignore lint/suspicious/noThenProperty: it is a keyword of JSON Schema
  then: { properties: { expires: { type: "string", format: "date", title: "Expires" } } },
};

test("the editor assigns a HUMAN task, and takes the last assignee away", async (page, server) => {
  await define(server, "asking", [operator("ask", "HUMAN")]);
  await page.goto("/definitions/edit?name=asking");
  await card(page, "ask").click();
  await page.getByLabel("Title").fill("Sign off");
  const who = page.getByRole("combobox", { name: "Who may answer" });
  await who.fill("group:finance");
  await who.press("Enter");
  await page.getByRole("tab", { name: "JSON" }).click();
  const json = page.locator(".cm-content");
  await json.getByText("group:finance").waitFor();
  await page.getByRole("tab", { name: "Properties" }).click();
  await who.press("Backspace");
  await page.getByRole("tab", { name: "JSON" }).click();
  await json.getByText("Sign off").waitFor();
  await eventually(async () => assert.doesNotMatch(await json.innerText(), /assignees/));
});

// This turns keys on, so it comes last.
test(
  "on a phone, a viewer answers what is assigned to her by its form",
  async (page, server) => {
    const inputs = { title: "Refund <b>${workflow.input.order}</b>", assignees: ["${workflow.input.who}"], form, asked: 4000 };
    await define(server, "refunds", [task("review", inputs, { type: "HUMAN" })]);
    const id = await start(server, "refunds", { order: "A-1", who: "ada" });
    const second = await start(server, "refunds", { order: "A-2", who: "ada" });
    await start(server, "refunds", { order: "A-3", who: "bob" });
    const root = await server.api("POST", "/keys", { name: "root", role: "admin" });
    const asRoot = async (method: string, route: string, data?: object) =>
      (await page.request.fetch(`/api${route}`, { method, data, headers: { Authorization: `Bearer ${root.secret}` } })).json();
    const ada = await asRoot("POST", "/keys", { name: "ada", role: "viewer" });
    await eventually(async () => assert.equal((await page.request.get("/api/whoami")).status(), 401));

    const scripts: string[] = [];
    page.on("request", (request) => scripts.push(request.url()));
    await page.goto("/approvals");
    await page.getByLabel("API key").fill(ada.secret);
    await page.keyboard.press("Enter");
    await button(page, "Answer: Refund <b>A-2</b>").waitFor();
    assert.equal(await page.getByRole("listitem").filter({ hasText: "Refund" }).count(), 2);
    assert(!scripts.some((url) => url.includes("SchemaForm")), "the form's library is loaded before a form is opened");

    await button(page, "Answer: Refund <b>A-1</b>").click();
    const dialog = page.getByRole("dialog");
    await dialog.getByText("4000").waitFor();
    await field(page, "Amount").fill("9000");
    await dialog.getByRole("radio", { name: "No" }).check();
    await field(page, "Way").click();
    await page.getByRole("option", { name: "voucher" }).click();
    await field(page, "Expires").fill("2030-01-31");
    await press(page, "Approve");
    await refusal(page, /maximum/);
    assert.equal(await field(page, "Amount").getAttribute("aria-invalid"), "true");
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), true);
    assert.equal(await dialog.evaluate((element) => element.scrollWidth <= element.clientWidth), true);
    await field(page, "Amount").fill("3500");
    await confirm(page, "Approve");
    await toast(page, "teal", "Approved Refund <b>A-1</b>.");
    const [answered] = (await asRoot("GET", `/workflow/${id}`)).tasks;
    assert.deepEqual(answered.outputData, { cents: 3500, notify: false, way: "voucher", expires: "2030-01-31" });

    await button(page, "Answer: Refund <b>A-2</b>").click();
    await dialog.getByText("Reject").click();
    await field(page, "Reason").fill("too late");
    await confirm(page, "Reject");
    await page.getByText("Nothing waits for you").waitFor();
    assert.match((await asRoot("GET", `/workflow/${second}`)).reasonForIncompletion, /too late/);

    await page.goto("/approvals?whose=all");
    await button(page, "Answer: Refund <b>A-3</b>").click();
    await dialog.getByText("Reject").click();
    await press(page, "Reject");
    await refusal(page, "is assigned to bob");

    await page.goto(`/runs/${id}?step=review`);
    await page.locator(".facts > div", { hasText: "Answered by" }).getByText("ada").waitFor();
  },
  { expectErrors: /status of 40[013]/, context: { viewport: { width: 375, height: 700 }, hasTouch: true, isMobile: true } },
);
