import assert from "node:assert/strict";
import { answer, countOf, define, press, refusal, submitTwice, tasksOf, toast } from "./desk";
import { consoleSuite, eventually } from "./harness";
import { button, card, confirm, field } from "./page";
import { awaitStatus, operator, start, task, work } from "./shop";

const test = consoleSuite();
const refused = { expectErrors: /^Failed to load resource/ };
const FAIL = "FAILED_WITH_TERMINAL_ERROR";

const human = (name: string, inputParameters = {}) => task(name, inputParameters, { type: "HUMAN" });
const forEach = (items: unknown[], body: object) =>
  task("each", { items, maxConcurrency: 10 }, { type: "FOR_EACH", loopOver: [body] });

test(
  "an answer shows the input that it answers, and is not claimed if another came first",
  async (page, server) => {
    await define(server, "approvals", [forEach(["first", "second"], human("approve", { order: "${each.output.loopItem}" }))]);
    const id = await start(server, "approvals");
    await page.goto(`/runs/${id}`);
    await button(page, "and 1 more").click();
    await button(page, "Complete approve__2").click();
    await field(page, "What you are answering").getByText("second").waitFor();
    await answer(server, id, "approve__2", "COMPLETED");
    await press(page, "Complete");
    await refusal(page, "already COMPLETED by colleague");
    await confirm(page, "Cancel");
    assert.equal(await page.getByText("Sent the result").count(), 0);

    await button(page, "Complete approve__1").click();
    await submitTwice(page, "**/api/tasks", "Complete");
    await toast(page, "teal", "Sent the result of approve__1.");
  },
  refused,
);

test(
  "a start and a signal take effect once after a lost reply",
  async (page, server) => {
    await define(server, "once", [human("ask", { amount: 5, city: "Oslo" })]);
    await page.goto("/runs?workflow=once");
    await button(page, "Start a run").click();
    await submitTwice(page, "**/api/workflow", "Start");
    assert.equal(await countOf(server, "once"), 1);
    const ids: string[] = [];
    page.on("request", (request) => request.url().endsWith("/signals") && ids.push(request.postDataJSON()[0].id));
    await button(page, "Signal").click();
    await field(page, "Name").fill("nudge");
    await submitTwice(page, "**/api/signals", "Send");
    assert(ids[0] && ids[0] === ids[1]);
  },
  refused,
);

test(
  "a run's page follows a retry and a removal by someone else, and a rerun keeps the rest of the input",
  async (page, server) => {
    const id = await start(server, "once");
    await answer(server, id, "ask", FAIL, { try: "earlier" });
    await page.goto(`/runs/${id}?step=ask&tab=data`);
    await button(page, "Rerun from here").click();
    await page.getByRole("group", { name: "Task input" }).getByText("JSON", { exact: true }).click();
    await field(page, "Task input as JSON").getByText("Oslo").waitFor();
    await confirm(page, "Rerun");
    assert.deepEqual((await tasksOf(server, id))[0].inputData, { amount: 5, city: "Oslo" });
    await answer(server, id, "ask", FAIL, { try: "second" });
    await page.locator("header [data-status=FAILED]").waitFor();

    await server.api("POST", `/workflow/${id}/retry`);
    await answer(server, id, "ask", "COMPLETED", { try: "latest" });
    await page.getByLabel("Output", { exact: true }).first().getByText("latest").waitFor();
    await server.api("DELETE", `/workflow/${id}/remove`);
    await page.getByText("Not found", { exact: true }).waitFor();
  },
  refused,
);

test("batches show what they do, failures are grouped without ids, and a retried one gives way", async (page, server) => {
  await server.api("POST", "/metadata/taskdefs", [
    { name: "patient", retryDelaySeconds: 3600 },
    { name: "flaky", retryDelaySeconds: 3600 },
    { name: "brittle", retryCount: 0 },
  ]);
  await define(server, "backoff", [forEach([1, 2, 3], task("patient"))]);
  const slow = await start(server, "backoff");
  await work(server, "patient", 1, () => "the disk is busy");
  await page.goto(`/runs/${slow}?step=each`);
  await page.getByText("1 waiting to retry · 2 queued", { exact: true }).waitFor();
  await page.getByRole("region", { name: "Waiting to retry" }).getByText("the disk is busy").waitFor();

  const fork = task("fork", { forkTaskName: "flaky", forkTaskInputs: [{}, {}] }, { type: "FORK_JOIN_DYNAMIC" });
  await define(server, "forked", [fork, operator("join", "JOIN")]);
  const forked = await start(server, "forked");
  await work(server, "flaky", 1, () => "the line is busy");
  await page.goto(`/runs/${forked}?step=fork`);
  await page.getByText("1 waiting to retry · 1 waiting", { exact: true }).waitFor();

  await define(server, "shard", [task("brittle")]);
  await define(server, "parent", [forEach([1, 2], operator("child", "SUB_WORKFLOW", { subWorkflowParam: { name: "shard" } }))]);
  const id = await start(server, "parent");
  await work(server, "brittle", 2, () => "no space");
  await awaitStatus(server, id, "FAILED");
  await page.goto(`/runs/${id}`);
  await page
    .getByRole("region", { name: "Errors" })
    .getByText(/^2 ×.*no space/)
    .waitFor();
  await page.getByRole("region", { name: "Failed batches" }).getByRole("button").first().click();
  await page.getByRole("region", { name: "Attempt" }).getByText("no space").waitFor();
  await button(page, "Retry failed").click();
  await work(server, "brittle", 2);
  await card(page, "each", "COMPLETED").waitFor();
  await page.getByText("2 succeeded").waitFor();
  await eventually(async () => assert.equal(await page.getByText("no space").count(), 0));
});

test(
  "the banner lists every cause within a phone's width, and says when it cannot tell",
  async (page, server) => {
    const names = ["cut", "fold", "glue", "wrap", "send"];
    await define(server, "many", [
      operator("fork", "FORK_JOIN", { forkTasks: names.map((name) => [task(name)]) }),
      operator("join", "JOIN", { joinOn: names }),
    ]);
    await page.goto(`/runs/${await start(server, "many")}`);
    const banner = page.getByRole("region", { name: "What it waits for" });
    await banner.getByText("no worker has ever polled for send").waitFor();
    const cut = await banner
      .locator("p")
      .evaluateAll((lines) => lines.filter((line) => line.scrollWidth > line.clientWidth).length);
    assert.equal(cut, 0);
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 390);
    await page.route("**/explain", (route) => route.fulfill({ status: 500, json: { message: "the store is away" } }));
    await banner.getByText("the store is away").waitFor();
  },
  { ...refused, context: { viewport: { width: 390, height: 800 } } },
);

test("bulk actions say what they erase and leave ended runs alone, and any label key can be searched", async (page, server) => {
  await define(server, "mixed", [human("ask")]);
  const [failed, open] = [await start(server, "mixed"), await start(server, "mixed")];
  await answer(server, failed, "ask", FAIL);
  await page.goto("/runs?label=two%20words%3Dx");
  await page.getByText("No run matches").waitFor();
  await page.goto("/runs?workflow=mixed");
  await page.getByLabel("Select all on this page").check();
  await button(page, "Restart").click();
  await refusal(page, "history is erased");
  await confirm(page, "Cancel");
  await button(page, "Terminate").click();
  await refusal(page, "1 selected run has ended");
  await confirm(page, "Terminate");
  await awaitStatus(server, open, "TERMINATED");
  await awaitStatus(server, failed, "FAILED");
});
