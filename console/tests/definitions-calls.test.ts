import assert from "node:assert/strict";
import { consoleSuite, eventually } from "./harness";
import { button, card, confirm } from "./page";

const test = consoleSuite();

test("a poll and an SQL statement are edited in their forms", async (page, server) => {
  const request = { uri: "http://example.invalid/", method: "GET", terminationCondition: "true" };
  const sql = { connectionId: "shop", type: "SELECT", statement: "SELECT 1" };
  await server.api("POST", "/metadata/workflow", {
    name: "calls",
    tasks: [
      { name: "poll", taskReferenceName: "poll", type: "HTTP_POLL", inputParameters: { http_request: request } },
      { name: "sql", taskReferenceName: "sql", type: "JDBC", inputParameters: sql },
    ],
  });
  const field = (name: string) => page.getByLabel(name, { exact: true }).and(page.locator("input, textarea"));
  await page.goto("/definitions/edit?name=calls");

  await card(page, "poll").click();
  await field("Done when").fill("$.output.response.body.done");
  await field("Most polls").fill("5");
  await card(page, "sql").click();
  await field("Statement").fill("SELECT 2");
  await button(page, "Save").click();
  await confirm(page, "Save version 2");

  await eventually(async () => {
    const { tasks } = await server.api("GET", "/metadata/workflow/calls");
    const edited = { ...request, terminationCondition: "$.output.response.body.done", maxPollCount: 5 };
    assert.deepEqual(tasks[0].inputParameters, { http_request: edited });
    assert.deepEqual(tasks[1].inputParameters, { ...sql, statement: "SELECT 2" });
  });
});
