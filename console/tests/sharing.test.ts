import assert from "node:assert/strict";
import { task } from "./definitions-fixtures";
import { consoleSuite } from "./harness";
import { button, card, confirm } from "./page";

const test = consoleSuite();

test("a workflow is shared in the editor, called from another namespace, and each run leads to the other", async (page, server) => {
  const field = (name: string) => page.getByLabel(name, { exact: true }).and(page.locator("input"));
  const save = async () => {
    await button(page, "Save").click();
    await confirm(page, "Save version 2");
  };
  await server.api("POST", "/namespaces", { name: "maps" });
  await page.request.put("/ns/maps/api/metadata/workflow", { data: [{ name: "geocode", tasks: [task("look_up")] }] });
  await server.api("PUT", "/metadata/workflow", [
    { name: "deliver", tasks: [task("where", "SUB_WORKFLOW", { subWorkflowParam: { name: "geocode" } })] },
  ]);

  await page.goto("/ns/maps/definitions/edit?name=geocode");
  await page.getByText("More settings").click();
  await field("Shared with").fill("default");
  await page.keyboard.press("Enter");
  await save();

  await page.goto("/definitions/edit?name=deliver");
  await card(page, "where").click();
  await page.getByPlaceholder("This one").fill("maps");
  await card(page, "where").getByText("maps/geocode").waitFor();
  await save();

  const id = await server.api("POST", "/workflow/deliver", {});
  await page.goto(`/runs/${id}`);
  await card(page, "where", "IN_PROGRESS").click();
  assert.equal(await page.getByRole("link", { name: "Child runs" }).count(), 0);
  await page.getByRole("link", { name: /^maps\// }).click();
  await card(page, "look_up", "SCHEDULED").waitFor();
  await page.getByRole("link", { name: /^default\// }).click();
  await page.waitForURL(`/runs/${id}`);
});
