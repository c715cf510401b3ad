import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { define, tasksOf, toast } from "./desk";
import { consoleSuite, eventually } from "./harness";
import { button, confirm, field } from "./page";
import { start } from "./shop";

const test = consoleSuite();

test("a webhook is made, takes a delivery, and keeps its key through an edit", async (page, server) => {
  const matches = { "$.type": "paid" };
  await define(server, "order", [
    { name: "paid", taskReferenceName: "paid", type: "WAIT_FOR_WEBHOOK", inputParameters: { matches } },
  ]);
  const id = await start(server, "order");
  await page.goto("/events/webhooks");
  await page.getByText("No webhooks yet").waitFor();

  const name = 'bank/"<b>';
  await button(page, "New webhook").click();
  await field(page, "Name").fill(name);
  await field(page, "Signing secret").fill("made-up-key");
  await field(page, "Header with the signature").fill("X-Signature");
  await field(page, "JSONPath of a delivery's id").fill("$.id");
  await field(page, "Workflows that wait for it").fill("order");
  await page.keyboard.press("Enter");
  await field(page, "Name").click();
  await confirm(page, "Save");
  await toast(page, "teal", `Saved ${name}.`);
  await page.getByText("No deliveries yet").waitFor();

  const address = await page.getByText("/api/webhook/").innerText();
  async function deliver(payload: object) {
    const body = JSON.stringify(payload);
    const headers = { "X-Signature": createHmac("sha256", "made-up-key").update(body).digest("hex") };
    assert.equal((await fetch(address, { method: "POST", body, headers })).status, 200);
  }
  await deliver({ id: 1, type: "paid" });
  await eventually(async () => assert.equal((await tasksOf(server, id))[0].status, "COMPLETED"));

  await button(page, `More for ${name}`).click();
  await page.getByRole("menuitem", { name: "Edit" }).click();
  assert.equal(await field(page, "Signing secret").inputValue(), "***");
  await field(page, "JSONPath of a delivery's id").fill("$.n");
  await confirm(page, "Save");
  await deliver({ n: 2, type: "declined" });
  const deliveries = page.getByRole("region", { name: `Recent deliveries to ${name}` });
  await deliveries.getByText("Kept", { exact: true }).waitFor();
  assert.equal(await deliveries.getByRole("row").last().getByRole("link").getAttribute("title"), id);

  await button(page, `More for ${name}`).click();
  await page.getByRole("menuitem", { name: "Delete" }).click();
  await confirm(page, "Delete");
  await page.getByText("No webhooks yet").waitFor();
});
