import assert from "node:assert/strict";
import { press, toast } from "./desk";
import { consoleSuite, eventually } from "./harness";
import { button, field } from "./page";

const test = consoleSuite();

test("an agent is started, and its approval is answered", async (page, server) => {
  // Its guardrail holds the prompt back, and a rejection ends the run, so no model is called.
  const guardrails = [{ name: "careful", position: "input", guardrailType: "regex", patterns: ["delete"], onFail: "human" }];
  await server.api("POST", "/agent/deploy", {
    agentConfig: { name: "helper", description: "<b>Helps</b>", model: "none/none", guardrails },
  });
  await page.goto("/agents");
  await page.getByText("<b>Helps</b>").waitFor();
  await button(page, "Start helper").click();
  await field(page, "Prompt").fill("Please delete it all");
  await press(page, "Start");
  await button(page, "Answer").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByText("Please delete it all").waitFor();
  await dialog.getByText("Reject", { exact: true }).click();
  await press(page, "Reject");
  await toast(page, "teal", "Answered");
  await eventually(async () =>
    assert.match((await server.api("GET", "/agent/executions")).results[0].reasonForIncompletion, /upheld/),
  );
});
