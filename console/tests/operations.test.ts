import assert from "node:assert/strict";
import { answer, countOf, define, press, refusal, schedule, submitTwice, toast } from "./desk";
import { consoleSuite } from "./harness";
import { button, confirm, field } from "./page";
import { operator, start, task } from "./shop";

const test = consoleSuite();
const refused = { expectErrors: /^Failed to load resource/ };
const asking = [operator("ask", "HUMAN"), operator("end", "NOOP")];

test("every concern stays, whatever the span, until it is dismissed for everyone", async (page, server) => {
  await server.api("PUT", "/tasks/queue/empty/pause");
  await page.goto("/");
  await page.getByRole("link", { name: "The queue empty is paused" }).waitFor();
  for (const name of ["a", "b", "c", "d", "e", "f"]) {
    await define(server, name, asking);
    await answer(server, await start(server, name), "ask", "FAILED_WITH_TERMINAL_ERROR");
  }
  await page.goto("/?workflow=none");
  const failures = page.getByRole("region", { name: "Needs attention" }).getByRole("link", { name: "failed" });
  await failures.nth(5).waitFor();
  await button(page, "Dismiss: 1 run of c failed").dblclick();
  await failures.nth(5).waitFor({ state: "detached" });
  const { concerns } = await server.api("GET", "/attention");
  assert.equal(concerns.map(({ name }: { name: string }) => name).join(), "f,e,d,b,a,empty");
});

test("a queue in a domain leads only to the runs that wait there", async (page, server) => {
  await define(server, "mailing", [task("mail")]);
  const inDomain = await server.api("POST", "/workflow", { name: "mailing", taskToDomain: { mail: "north" } });
  const plain = await start(server, "mailing");
  for (const [id, filter] of [
    [inDomain, { hasText: "north" }],
    [plain, { hasNotText: "north" }],
  ]) {
    await page.goto("/queues");
    await page.getByRole("row", { name: "mail" }).filter(filter).getByRole("link").click();
    await page.getByLabel(`Select run ${id}`).waitFor();
    await page.getByRole("status").getByText("1 run", { exact: true }).waitFor();
  }
});

test("parked work, a halted rollout and a queue that is behind each lead to their place", async (page) => {
  const concerns = [
    { kind: "PARKED", name: "run-12345678", workflowId: "run-12345678", count: 8 },
    { kind: "ROLLOUT_HALTED", name: "risk", count: 2, time: 1 },
    { kind: "QUEUE_BEHIND", name: "ship", domain: "eu", count: 3, time: 1 },
  ];
  await page.route("**/api/attention", (route) => route.fulfill({ json: { time: 2, concerns } }));
  await page.goto("/");
  for (const [name, href] of [
    ["Work on the run 12345678 keeps failing", "/runs/run-12345678"],
    ["The rollout risk has halted", "/rollouts"],
    ["The queue ship in eu is falling behind", "/queues?text=ship"],
  ]) {
    assert((await page.getByRole("link", { name }).getAttribute("href"))?.endsWith(href as string));
  }
});

test("a read that never answers fails, and can be tried again", async (page) => {
  await page.clock.install();
  const asked = new Promise((resolve) => page.route("**/api/metadata/taskdefs", resolve));
  await page.goto("/definitions/tasks");
  await asked;
  await page.clock.fastForward(46_000);
  await page.getByText("The server did not answer in time.").waitFor();
  await button(page, "Try again").waitFor();
});

test(
  "a delete stops at a colleague's change",
  async (page, server) => {
    await schedule(server, "doomed", { name: "none" });
    await page.goto("/schedules/doomed");
    await button(page, "More").click();
    await page.getByRole("menuitem", { name: "Delete" }).click();
    await page.getByRole("dialog").waitFor();
    await schedule(server, "doomed", { name: "none" }, { description: "needed" });
    await press(page, "Delete");
    await refusal(page, "Nothing was deleted.");
    await server.api("GET", "/scheduler/schedules/doomed");
    await confirm(page, "Delete anyway");
    assert(!JSON.stringify(await server.api("GET", "/scheduler/schedules")).includes("doomed"));
  },
  refused,
);

test("a queue leads to the runs that wait in it, and a double click pauses it", async (page, server) => {
  await define(server, "packing", [task("pack")]);
  const id = await start(server, "packing");
  await page.goto("/queues");
  await button(page, "Pause pack").dblclick({ delay: 100 });
  await button(page, "Resume pack").waitFor();
  await page.getByRole("row", { name: "pack" }).getByRole("link").click();
  await page.getByRole("status").getByText("1 run", { exact: true }).waitFor();
  await page.getByLabel(`Select run ${id}`).waitFor();
  assert((await server.api("GET", "/tasks/queue/paused")).includes("pack"));
});

test(
  "a schedule named search is edited without undoing a pause or keeping another workflow's version",
  async (page, server) => {
    await schedule(server, "search", { name: "a", version: 1 }, { zoneId: "Asia/Shanghai" });
    await page.goto("/schedules/search");
    await page.getByRole("region", { name: "Next times" }).getByText("02:00:00 GMT+8").first().waitFor();
    await button(page, "More").click();
    await page.getByRole("menuitem", { name: "Edit" }).click();
    await field(page, "Workflow").fill(" typo ");
    await server.api("PUT", "/scheduler/schedules/search/pause");
    await press(page, "Save");
    await refusal(page, "may not do what you mean");
    await press(page, "Save anyway");
    await refusal(page, "Someone else has changed this");
    await confirm(page, "Save anyway");
    const { paused, startWorkflowRequest: request } = await server.api("GET", "/scheduler/schedules/search/definition");
    assert.deepEqual([paused, request.name, request.version], [true, "typo", undefined]);
  },
  refused,
);

test(
  "a schedule's state and the outcome of firing it are true",
  async (page, server) => {
    await schedule(server, "over", { name: "a" }, { scheduleEndTime: 1000 });
    await schedule(server, "impossible", { name: "a" }, { cronExpression: "0 0 0 30 2 *" });
    await schedule(server, "broken", { name: "absent" });
    await schedule(server, "replacing", { name: "packing" }, { overlapPolicy: "REPLACE" });
    await page.goto("/schedules");
    const states = { over: "Ended", impossible: "Never fires", broken: "No such workflow", replacing: "Active" };
    for (const [name, state] of Object.entries(states)) await page.getByRole("row", { name }).getByText(state).waitFor();

    await server.api("POST", "/scheduler/admin/pause");
    await page.goto("/schedules/replacing");
    await page.locator("header").getByText("Scheduler paused").waitFor();
    await button(page, "Resume the scheduler").click();
    await button(page, "Run now").click();
    await refusal(page, "it is terminated first");
    await submitTwice(page, "**/trigger?*", "Run now");
    assert.equal(await countOf(server, "packing"), 2);

    await page.goto("/schedules/broken");
    await button(page, "Run now").click();
    await confirm(page, "Run now");
    await toast(page, "red", "1 run could not start");
    await server.api("DELETE", "/scheduler/schedules/broken");
    await page.getByText("Not found", { exact: true }).waitFor();
    assert.equal(await button(page, "Run now").count(), 0);
  },
  refused,
);

test("a rollout warns, explains its refusals, is widened by what is typed, made real and removed", async (page, server) => {
  await define(server, "orders", asking);
  const id = await start(server, "orders");
  await page.goto("/rollouts");
  async function fill(name: string, ref: string) {
    await button(page, "New rollout").click();
    const typed = { Workflow: "orders", "Which task": ref, "Task type": "check", "Skill id": "risk", Name: name };
    for (const [label, text] of Object.entries(typed)) await field(page, label).fill(text);
  }
  await fill("misplaced", "edn");
  await press(page, "Roll out");
  await refusal(page, 'no task with the reference name "edn"');
  await confirm(page, "Roll out anyway");
  const misplaced = page.getByRole("region", { name: "misplaced" });
  await misplaced.getByText('no task with the reference name "edn"').waitFor();
  await misplaced.getByText("Completed with errors").waitFor();
  assert.equal(await misplaced.getByText("No failures").count(), 0);

  await fill("trial", "end");
  await field(page, "Share of them").fill("10");
  await field(page, "Dry run").check();
  await confirm(page, "Count");
  await button(page, "Widen").click();
  await field(page, "Share of runs").pressSequentially("10");
  await press(page, "Widen");
  await refusal(page, "It is 10% already");
  await field(page, "Share of runs").fill("250");
  await press(page, "Widen");
  await refusal(page, "at most 100");
  assert.equal((await server.api("GET", "/rollouts/trial")).percent, 10);
  await field(page, "Share of runs").fill("100");
  await confirm(page, "Widen");

  await button(page, "Make it real").click();
  await confirm(page, "Roll out");
  await page.getByRole("region", { name: "trial" }).getByText("No failures").waitFor();
  await button(page, "More for trial").click();
  await page.getByRole("menuitem", { name: "Roll out its removal" }).click();
  await confirm(page, "Roll out");
  await page.getByRole("region", { name: "remove-trial" }).getByText("1 removed").waitFor();
  assert.equal((await server.api("GET", `/workflow/${id}/skills`))[0].state, "REMOVED");
});

test(
  "secrets and values are saved exactly, and never over someone else's change",
  async (page, { api }) => {
    await page.goto("/settings");
    await button(page, "New secret").click();
    await field(page, "Name").fill("TOKEN");
    await field(page, "Value").fill(" line one\nline two\n");
    await confirm(page, "Save");
    assert.equal(await api("GET", "/secrets/TOKEN"), " line one\nline two\n");
    await button(page, "Replace TOKEN").click();
    assert.equal(await field(page, "Value").inputValue(), "");
    await field(page, "Value").fill("mine");
    await api("PUT", "/secrets/TOKEN", 7);
    await press(page, "Save");
    await refusal(page, "Someone else has changed this");
    assert.equal(await api("GET", "/secrets/TOKEN"), "7");
    await confirm(page, "Cancel");

    await api("PUT", "/environment/LIMIT", 5);
    await button(page, "New value").click();
    await field(page, "Name").fill("LIMIT");
    await press(page, "Save");
    await refusal(page, "This name is in use");
    await confirm(page, "Cancel");
    await button(page, "Edit LIMIT").click();
    await field(page, "Value").fill("86,400");
    await confirm(page, "Save");
    assert.equal(await api("GET", "/environment/LIMIT"), "86,400");
    await button(page, "Delete LIMIT").click();
    await confirm(page, "Delete");
    await page.getByText("No environment values yet").waitFor();
  },
  refused,
);

test(
  "these screens speak Chinese, and fit a phone",
  async (page) => {
    const texts = {
      "/": "a 有 1 个运行失败",
      "/runs": "启动运行",
      "/approvals": "等待人工处理的任务",
      "/queues": "队列",
      "/schedules/over": "没有后续时间点。",
      "/rollouts": "没有失败",
      "/settings": "还没有环境值",
    };
    for (const [route, text] of Object.entries(texts)) {
      await page.goto(route);
      await page.getByRole("main").getByText(text).first().waitFor();
      assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 390, route);
    }
  },
  { context: { locale: "zh-CN", viewport: { width: 390, height: 800 } } },
);
