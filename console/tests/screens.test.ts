import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { consoleSuite, eventually } from "./harness";
import { button, confirm, field } from "./page";
import { awaitStatus, openShop, operator, start, task, work } from "./shop";

const test = consoleSuite();

const visit = (page: Page, section: string) => page.getByRole("navigation").getByRole("link", { name: section }).click();

test("every screen has an empty state", async (page, server) => {
  await page.goto("/");
  const empties = {
    Overview: "Nothing has run here yet",
    Runs: "No runs yet",
    Events: "No events yet",
    Schedules: "No schedules yet",
    Queues: "No queues yet",
    Rollouts: "No rollouts",
    Alerts: "No rules yet",
  };
  for (const [section, text] of Object.entries(empties)) {
    await visit(page, section);
    await page.getByText(text).waitFor();
  }
  await openShop(server);
});

test(
  "a missing run and a lost server are explained",
  async (page) => {
    await page.goto("/runs/nothing");
    await page.getByText("Not found", { exact: true }).waitFor();
    await page.route("**/api/**", (route) => route.abort());
    await visit(page, "Queues");
    await page.getByText("This could not be loaded").waitFor();
    await page.unrouteAll();
    await page.getByText("No queues yet").waitFor();
  },
  { expectErrors: /^Failed to load resource/ },
);

test("markup in names and payloads stays text on every screen", async (page, server) => {
  const markup = "<img src=x onerror=alert(1)></b>/?#%20";
  const { api } = server;
  await api("POST", "/metadata/alerts", { name: markup, type: "RUN_FAILED", sink: "conductor:alerts" });
  await api("POST", "/metadata/taskdefs", [{ name: markup, retryCount: 0 }]);
  const tasks = [
    task(markup, { [markup]: markup }, { taskReferenceName: "<i>step</i>", description: markup }),
    operator("end", "NOOP"),
  ];
  await api("POST", "/metadata/workflow", { name: markup, version: 1, description: markup, tasks });
  await api("POST", "/event", {
    name: markup,
    event: "conductor:marked",
    active: true,
    actions: [{ action: "start_workflow", start_workflow: { name: `${markup}!` } }],
  });
  await api("POST", "/event/publish", {
    event: "conductor:marked",
    payload: { workflowInstanceId: "javascript:alert(1)", workflowType: markup },
  });
  await api("POST", "/scheduler/schedules", {
    name: "marked",
    description: markup,
    cronExpression: "0 0 1 1 *",
    startWorkflowRequest: { name: markup },
  });
  const id = await start(server, markup, { markup }, { correlationId: markup, labels: { markup } });
  await api("POST", "/rollouts", {
    name: "marked",
    workflowName: markup,
    skill: { id: "s", version: 1, after: "end", tasks: [operator("n", "NOOP")] },
  });
  await work(server, markup, 1, () => markup);
  await awaitStatus(server, id, "FAILED");

  const inert = async () => {
    await page.getByRole("main").getByText(markup).first().waitFor();
    assert.equal(await page.locator("main img, main i, [href^='javascript:']").count(), 0);
  };
  await page.goto(`/runs/${id}`);
  await page.getByRole("log").getByText(markup).first().waitFor();
  await page.locator("[data-ref]").getByText("<i>step</i>").waitFor();
  for (const tab of ["Timeline", "Input and output", "Events and callbacks", "Skills"]) {
    await page.getByRole("tab", { name: tab }).click();
    await inert();
  }
  for (const section of ["Overview", "Runs", "Definitions", "Events", "Schedules", "Queues", "Rollouts", "Alerts"]) {
    await visit(page, section);
    await page.getByRole("heading", { level: 1, name: section }).waitFor();
    await inert();
  }
});

test("a handler is tried without effect, and an unmatched message is replayed", async (page, server) => {
  const { api } = server;
  const invoices = async () => (await api("GET", "/workflow/search?query=workflowType=invoice")).totalHits;
  const { messageId } = await api("POST", "/event/publish", { event: "conductor:late", payload: { amount: 17 } });
  await eventually(async () => assert.equal((await api("GET", `/event/log?messageId=${messageId}`)).totalHits, 1));

  await page.goto("/events/handlers");
  await button(page, "New handler").click();
  await field(page, "Name").fill("latecomer");
  await field(page, "Event").fill("conductor:late");
  await field(page, "Workflow").fill("invoice");
  await field(page, "Correlation id").fill("for ${amount}");
  // No workflow emits this event.
  await button(page, "Save").click();
  await confirm(page, "Save anyway");
  await page.getByRole("row", { name: "latecomer" }).getByRole("button", { name: "Dry run" }).click();
  await field(page, "Payload").getByText("17").waitFor();
  await button(page, "Try it").click();
  await field(page, "The actions").getByText("for 17").waitFor();
  await button(page, "Done").click();
  assert.equal(await invoices(), 0);

  await page.getByRole("tab", { name: "Log" }).click();
  await button(page, "conductor:late").click();
  await confirm(page, "Replay");
  await page.getByRole("row", { name: "latecomer" }).getByText("Completed").waitFor();
  assert.equal(await invoices(), 1);
});

test(
  "a schedule shows its times in the viewer's zone, and is backfilled",
  async (page, server) => {
    await page.goto("/schedules");
    await button(page, "New schedule").click();
    await field(page, "Name").fill("nightly");
    await field(page, "Workflow").fill("invoice");
    await field(page, "Time zone").fill("Asia/Shanghai");
    await field(page, "Name").click();
    await confirm(page, "Save");
    // 02:00 in Shanghai.
    await page.getByRole("region", { name: "Next times" }).getByText("23:30:00").nth(4).waitFor();
    await button(page, "Backfill").click();
    await confirm(page, "Backfill");
    await page.getByRole("region", { name: "History" }).getByText("Executed").nth(6).waitFor();
    await button(page, "Pause nightly").click();
    await button(page, "Resume nightly").waitFor();
    assert.equal((await server.api("GET", "/scheduler/schedules/nightly")).paused, true);
  },
  { context: { timezoneId: "Asia/Kolkata", locale: "en-GB" } },
);

test("a queue is paused, a skill is rolled out and an alert rule is made", async (page, server) => {
  const { api } = server;
  const id = await start(server, "order");
  await page.goto("/queues");
  await page.getByRole("row", { name: "create_order" }).getByText("No worker").waitFor();
  await button(page, "Pause create_order").click();
  await button(page, "Resume create_order").waitFor();
  assert.deepEqual(await api("GET", "/tasks/queue/paused"), ["create_order"]);

  await visit(page, "Rollouts");
  await button(page, "New rollout").click();
  const typed = {
    Workflow: "order",
    "Share of them": "0",
    "Which task": "pay",
    "Task type": "risk_check",
    "Skill id": "risk",
    Name: "risk-checks",
  };
  for (const [label, text] of Object.entries(typed)) await field(page, label).fill(text);
  await confirm(page, "Roll out");
  await button(page, "Widen").click();
  await field(page, "Share of runs").fill("100");
  await confirm(page, "Widen");
  await page.getByRole("region", { name: "risk-checks" }).getByText("1 added").waitFor();
  assert.equal((await api("GET", `/workflow/${id}/skills`))[0].before, "pay");

  await visit(page, "Alerts");
  await button(page, "New rule").click();
  await field(page, "Workflow").fill("order");
  await field(page, "Name").fill("orders");
  await field(page, "Send to").fill("conductor:trouble");
  await confirm(page, "Save");
  await page.getByText("A run of order fails or times out").waitFor();
  assert.equal((await api("GET", "/metadata/alerts/orders")).sink, "conductor:trouble");
});

/** Holds back the page's requests to a route, until the function that it returns is called. */
async function holdBack(page: Page, route: string) {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route(route, async (request) => {
    await released;
    await request.continue();
  });
  return release;
}

test(
  "a reply that comes after its dialog was dismissed is reported, and leaves the next dialog open",
  async (page) => {
    await page.goto("/alerts");
    for (const [to, outcome] of [
      ["http://", "That did not work"],
      ["conductor:trouble", "Saved slow."],
    ] as const) {
      await button(page, "New rule").click();
      await field(page, "Name").fill("slow");
      await field(page, "Send to").fill(to);
      const release = await holdBack(page, "**/api/metadata/alerts/review");
      await button(page, "Save").click();
      await confirm(page, "Cancel");
      await button(page, "New rule").click();
      release();
      await page.getByText(outcome).waitFor();
      await confirm(page, "Cancel");
    }
  },
  { expectErrors: /400/ },
);

test(
  "a new task definition does not overwrite one that was made since the list was read",
  async (page, { api }) => {
    await page.goto("/definitions/tasks");
    await button(page, "New task definition").click();
    await field(page, "Name").fill("meanwhile");
    await api("POST", "/metadata/taskdefs", [{ name: "meanwhile", retryCount: 7 }]);
    await button(page, "Save").click();
    await page.getByText("This name is in use.").first().waitFor();
    assert.equal((await api("GET", "/metadata/taskdefs/meanwhile")).retryCount, 7);
  },
  { expectErrors: /status of 412/ },
);

test("the runs of the last filter cannot be selected while those of the next are read", async (page, { api }) => {
  await api("POST", "/workflow", { name: "picked", workflowDef: { name: "picked", tasks: [task("pick")] } });
  await page.goto("/runs");
  const all = page.getByLabel("Select all on this page");
  await all.waitFor();
  const release = await holdBack(page, "**/api/workflow/search?*");
  await page.getByLabel("Correlation id").fill("nobody");
  await eventually(async () => assert(await all.isDisabled()));
  release();
  await page.getByText("No run matches").waitFor();
});
