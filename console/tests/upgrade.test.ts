import assert from "node:assert/strict";
import { answer, define, press, refusal, toast } from "./desk";
import { consoleSuite } from "./harness";
import { button, confirm, field } from "./page";
import { operator, start } from "./shop";

const test = consoleSuite();
const waits = (...refs: string[]) => refs.map((ref) => operator(ref, "WAIT"));

test(
  "a run is upgraded after a preview, and a misfit is explained",
  async (page, server) => {
    await define(server, "moving", waits("paid", "ship"));
    const id = await start(server, "moving");
    await define(server, "moving", waits("screen", "paid", "ship"), { version: 2 });
    await define(server, "moving", waits("ship"), { version: 3 });

    await page.goto(`/runs/${id}`);
    await button(page, "Upgrade").click();
    await refusal(page, /"paid", which the run has reached, is not in that version/);
    await field(page, "To version").click();
    await page.getByRole("option", { name: "2" }).click();
    await page.getByText("It is past these new tasks, which will not run: screen").waitFor();
    assert.equal((await server.api("GET", `/workflow/${id}`)).workflowVersion, 1);
    await confirm(page, "Upgrade");
    await toast(page, "teal", "The run follows version 2 now.");
    await page.locator(".react-flow").getByText("screen").first().waitFor();
  },
  { expectErrors: /409/ },
);

test("a version is counted in a dry run, and then rolled out", async (page, server) => {
  await define(server, "fleet", waits("paid", "fax"));
  const [early, late] = [await start(server, "fleet"), await start(server, "fleet")];
  await answer(server, late, "paid", "COMPLETED");
  await define(server, "fleet", waits("paid", "mail"), { version: 2 });

  await page.goto("/rollouts");
  await button(page, "New rollout").click();
  await page.getByRole("dialog").getByText("Upgrade", { exact: true }).click();
  await field(page, "Name").fill("fix");
  await field(page, "Workflow").fill("fleat");
  await field(page, "Dry run").check();
  await press(page, "Count");
  await refusal(page, "Choose a registered workflow.");
  const versions = page.waitForResponse("**/fleet/versions");
  await field(page, "Workflow").fill("fleet");
  await versions;
  await confirm(page, "Count");
  const card = page.getByRole("region", { name: "fix" });
  await card.getByText("Would upgrade all present runs of fleet to version 2.").waitFor();
  await card.getByText(/"fax", which the run has reached/).waitFor();

  await button(page, "Make it real").click();
  await confirm(page, "Roll out");
  await card.getByRole("link", { name: "Open runs at other versions" }).click();
  await page.locator(`a[href$="${late}"]`).first().waitFor();
  assert.equal(await page.locator(`a[href$="${early}"]`).count(), 0);
});
