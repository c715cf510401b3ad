import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { task } from "./definitions-fixtures";
import { consoleSuite, eventually, type Server } from "./harness";
import { button, card, confirm } from "./page";

const test = consoleSuite();

const input = (page: Page, name: string) =>
  page.getByLabel(new RegExp(`^${name}( \\(seconds\\))?( \\*)?$`)).and(page.locator("input, textarea"));
const toast = (page: Page, color: string, text: string) => page.locator(`[data-color=${color}]`).getByText(text).waitFor();
const define = (server: Server, name: string, version: number, ...tasks: object[]) =>
  server.api("PUT", "/metadata/workflow", [{ name, version, tasks }]);

const handler = (name: string, workflow: string, more?: object) => ({
  name,
  event: `conductor:sender:${name}`,
  active: true,
  actions: [{ action: "start_workflow", start_workflow: { name: workflow } }],
  ...more,
});

/** Registers a handler that draws no warning: its event has a sender, and its workflow exists. */
async function addHandler(server: Server, name: string) {
  await define(server, "sender", 1, task("send", "EVENT", { sink: "conductor:${workflow.input.to}" }));
  await define(server, "idle", 1, task("nothing", "NOOP"));
  await server.api("POST", "/event", handler(name, "idle"));
}

async function pick(page: Page, label: string, option: string) {
  await input(page, label).click();
  await page.getByRole("option", { name: option, exact: true }).click();
}

async function edit(page: Page, name: string) {
  await button(page, `More for ${name}`).click();
  await page.getByRole("menuitem", { name: "Edit" }).click();
}

/** Lets the next write to a route take effect, and drops its reply. */
const loseReply = (page: Page, route: RegExp) => page.route(route, (call) => call.fetch().then(() => call.abort()), { times: 1 });

test("refused text blocks Save and is never cut; durations and names are read as meant", async (page, server) => {
  await page.goto("/definitions/tasks");
  await button(page, "New task definition").click();
  await input(page, "Name").pressSequentially(" slow job ");
  await input(page, "Timeout of an attempt").pressSequentially("86,400");
  await input(page, "Response timeout").pressSequentially("5m");
  await button(page, "Save").click();
  await page.getByText("Mend the marked fields first.").waitFor();
  assert.equal(await input(page, "Timeout of an attempt").inputValue(), "86,400");
  assert.deepEqual(await server.api("GET", "/metadata/taskdefs"), []);

  await input(page, "Timeout of an attempt").fill("1m");
  await button(page, "Save").click();
  await page.locator("[aria-invalid=true]:focus").waitFor();
  assert.doesNotMatch(await page.getByRole("dialog").innerText(), /[tT]imeoutSeconds/);

  await input(page, "Timeout of an attempt").fill("1d");
  await confirm(page, "Save");
  const [{ name, timeoutSeconds, responseTimeoutSeconds }] = await server.api("GET", "/metadata/taskdefs");
  assert.deepEqual([name, timeoutSeconds, responseTimeoutSeconds], ["slow job", 86_400, 300]);
});

test("the editor saves what its forms show, and a copy starts at version 1", async (page, server) => {
  const script = "$.size > 1 ? 'big' : 'small'";
  await define(
    server,
    "original",
    7,
    task("a", "SIMPLE", { inputParameters: { price: 5, list: "[1,2,3]" } }),
    task("s", "SWITCH", {
      evaluatorType: "javascript",
      expression: script,
      inputParameters: { size: "x" },
      decisionCases: { big: [] },
    }),
    task("l", "DO_WHILE", { loopCondition: "$.l.iteration < 3", loopOver: [task("b")] }),
  );
  await page.goto("/definitions/edit?name=original");
  await input(page, "Name").fill("copy ");
  await button(page, "Show the whole graph").click();
  await card(page, "a").click();
  await input(page, "price").clear();
  await input(page, "price").pressSequentially("19,99");
  await button(page, "Save").click();
  await toast(page, "red", "Mend the marked fields first.");
  await card(page, "s").click();
  assert.equal(await input(page, "price").inputValue(), "19,99");
  await input(page, "price").fill("19.99");
  await button(page, "Type of list").click();
  await page.getByRole("menuitem", { name: "List" }).click();

  await card(page, "s").click();
  await pick(page, "Choose by", "A value");
  await pick(page, "Choose by", "A script's result");
  assert.equal(await input(page, "Script").inputValue(), script);
  await pick(page, "Choose by", "A value");
  await card(page, "l").click();
  await input(page, "Items").fill("${workflow.input.all}");

  await button(page, "Save").click();
  await confirm(page, "Save version 1");
  const { version, tasks } = await server.api("GET", "/metadata/workflow/copy");
  assert.deepEqual(
    [version, tasks[0].inputParameters, tasks[1].expression, tasks[2].loopCondition],
    [1, { price: 19.99, list: [1, 2, 3] }, "size", undefined],
  );
});

test("an alert's labels must be ones that can match, and Escape or going back asks first", async (page, server) => {
  await page.goto("/events");
  await page.getByRole("link", { name: "Alerts" }).click();
  await button(page, "New rule").click();
  await input(page, "Name").fill("team ");
  await input(page, "Send to").fill(" conductor:trouble ");
  for (const leave of [() => page.keyboard.press("Escape"), () => page.evaluate(() => history.back())]) {
    await leave();
    await button(page, "Keep editing").click();
  }
  const labels = input(page, "Labels");
  async function add(label: string) {
    await labels.fill(label);
    await labels.press("Enter");
  }
  await add("team");
  await button(page, "Save").click();
  await page.getByText("Write team as key=value.").waitFor();
  await labels.press("Backspace");
  await add("team=a");
  await add("team=b");
  await page.getByText("The label team can have only one value.").waitFor();
  await labels.press("Backspace");
  await confirm(page, "Save");
  const { sink, labels: saved } = await server.api("GET", "/metadata/alerts/team");
  assert.deepEqual([sink, saved], ["conductor:trouble", { team: "a" }]);
});

test(
  "a handler keeps its action's fields, cannot be renamed over another, and shows a colleague's change",
  async (page, server) => {
    await addHandler(server, "first");
    await addHandler(server, "second");
    await page.goto("/events/handlers");
    await edit(page, "first");
    await pick(page, "Action", "Terminate a run");
    await button(page, "Save").click();
    await page.getByText("Fill in this action, or remove it.", { exact: true }).waitFor();
    await pick(page, "Action", "Start a run");
    assert.equal(await input(page, "Workflow").inputValue(), "idle");

    await server.api("PUT", "/event", handler("first", "idle", { active: false }));
    await button(page, "Save").click();
    await page.getByRole("alert", { name: "Someone else has changed this" }).getByText("true → false").waitFor();

    await page.getByText("JSON", { exact: true }).click();
    await page.getByRole("textbox", { name: "Handler as JSON" }).press("Control+a");
    await page.keyboard.insertText(JSON.stringify(handler("second", "other")));
    await button(page, "Save anyway").click();
    await page.getByText("A handler cannot be renamed.").first().waitFor();
    await button(page, "Cancel").click();
    const [first, second] = await server.api("GET", "/event");
    assert.deepEqual([first.active, second.actions[0].start_workflow.name], [false, "idle"]);

    await page.locator("label", { has: page.getByLabel("second is active") }).dblclick({ delay: 150 });
    await page
      .getByRole("switch", { name: "second is active", checked: false, includeHidden: true })
      .waitFor({ state: "attached" });
  },
  { expectErrors: /status of 412/ },
);

test(
  "a task definition and a workflow do not bury a colleague's change",
  async (page, server) => {
    await server.api("POST", "/metadata/taskdefs", [{ name: "shared", retryCount: 1 }]);
    await page.goto("/definitions/tasks?name=shared");
    await input(page, "Retries").fill("2");
    await server.api("POST", "/metadata/taskdefs", [{ name: "shared", retryCount: 9 }]);
    await button(page, "Save").click();
    await page.getByText("1 → 9").waitFor();
    assert.equal((await server.api("GET", "/metadata/taskdefs/shared")).retryCount, 9);
    await confirm(page, "Save anyway");
    assert.equal((await server.api("GET", "/metadata/taskdefs/shared")).retryCount, 2);

    await define(server, "raced", 1, task("a"));
    await page.goto("/definitions/edit?name=raced");
    await input(page, "Description").fill("mine");
    await button(page, "Save").click();
    await page.getByRole("radio", { name: "Over version 1" }).check();
    await define(server, "raced", 2, task("a"), task("audit"));
    await button(page, "Overwrite version 1").click();
    await page.getByText("Yours lacks these tasks: audit.").waitFor();
    await button(page, "Save version 3 anyway").waitFor();
    assert.equal((await server.api("GET", "/metadata/workflow/raced?version=1")).description, undefined);
  },
  { expectErrors: /status of 412/ },
);

test(
  "Save, Start and Publish take effect once, after a lost reply or a double click",
  async (page, server) => {
    async function twice(route: RegExp, verb: string) {
      await loseReply(page, route);
      const submit = page.getByRole("dialog").getByRole("button", { name: verb, exact: true });
      await submit.click();
      await page.getByText("No reply came").waitFor();
      await submit.dblclick();
      await page.getByRole("dialog").waitFor({ state: "detached" });
    }
    await define(server, "once", 1, task("a", "NOOP"));
    await page.goto("/definitions/edit?name=once");
    await input(page, "Description").fill("changed");
    await button(page, "Save").click();
    await twice(/workflow\?overwrite/, "Save version 2");
    assert.equal((await server.api("GET", "/metadata/workflow/once/versions")).length, 2);

    await button(page, "Run").click();
    await twice(/api\/workflow$/, "Start run");
    assert.equal((await server.api("GET", "/workflow/search?query=workflowType=once")).totalHits, 1);

    await page.goto("/events");
    await button(page, "Publish").click();
    await page.getByRole("dialog").getByLabel("Event").fill("conductor:once");
    await twice(/event\/publish/, "Publish");
    await button(page, "conductor:once").waitFor();
    assert.equal((await server.api("GET", "/event/log?event=conductor:once")).totalHits, 1);
  },
  { expectErrors: /ERR_FAILED|status of 412/ },
);

test("a doubtful handler is warned of, before saving and in its dry run, and a replay that fails says so", async (page, server) => {
  await page.goto("/events/handlers");
  await button(page, "New handler").click();
  await input(page, "Name").fill("doubtful");
  await input(page, "Event").fill("conductor:doubt");
  await input(page, "Workflow").fill("missing");
  await button(page, "Save").click();
  const warning = page.getByRole("alert").getByText('no known workflow is named "missing"');
  await warning.waitFor();
  await confirm(page, "Save anyway");
  await page.getByRole("row", { name: "doubtful" }).getByRole("button", { name: "Dry run" }).click();
  await button(page, "Try it").click();
  await warning.waitFor();

  await server.api("POST", "/event/publish", { event: "conductor:doubt" });
  await page.goto("/events?handler=doubtful");
  await button(page, "conductor:doubt").click();
  await confirm(page, "Replay");
  await toast(page, "red", "Replayed 1 message. 1 failed again.");
});

test("an alert's drawer follows the alert", async (page, server) => {
  await define(server, "doomed", 1, task("end", "TERMINATE", { inputParameters: { terminationStatus: "FAILED" } }));
  await server.api("POST", "/metadata/alerts", {
    name: "doom",
    type: "RUN_FAILED",
    workflowName: "doomed",
    sink: "conductor:doom",
  });
  await server.api("POST", "/workflow", { name: "doomed" });
  await eventually(async () => assert.equal((await server.api("GET", "/alerts?rule=doom")).results[0].state, "DELIVERED"));
  // The page first sees the alert as it was before its delivery.
  await page.route(/api\/alerts/, async (call) =>
    call.fulfill({
      contentType: "application/json",
      body: (await (await call.fetch()).text()).replaceAll("DELIVERED", "PENDING"),
    }),
  );
  await page.goto("/alerts?rule=doom");
  await page.getByRole("region", { name: "Raised" }).getByRole("button", { name: "doomed" }).click();
  await page.getByRole("dialog").getByText("Pending").waitFor();
  await page.unrouteAll({ behavior: "wait" });
  await page.getByRole("dialog").getByText("Delivered").waitFor();
});

test(
  "a browser that asks for Chinese gets it, and on a phone the dialogs and the diff fit",
  async (page, server) => {
    async function assertFits(selector: string, least = 340) {
      const { x, width } = (await page.locator(selector).boundingBox()) ?? assert.fail(selector);
      assert(x >= 0 && x + width <= 390 && width >= least, `${selector} is ${width} wide at ${x}`);
      assert(await page.locator(selector).evaluate((box) => box.scrollWidth <= box.clientWidth + 1), `${selector} overflows`);
    }
    for (const [address, name] of Object.entries({
      "/alerts": "新建规则",
      "/events": "新建处理器",
      "/definitions/tasks": "新建任务定义",
    })) {
      await page.goto(address);
      await button(page, name).click();
      await button(page, "保存").waitFor();
      await assertFits("[role=dialog]");
    }
    assert.equal(await page.locator("html").getAttribute("lang"), "zh-Hans");
    await define(server, "phone", 1, task("a"));
    await define(server, "phone", 2, task("a"), task("b"));
    await page.goto("/definitions/workflows/phone?tab=versions");
    await page.getByText("b 已添加").waitFor();
    await assertFits(".diff .cm-editor", 300);
  },
  { context: { locale: "zh-CN", viewport: { width: 390, height: 844 }, isMobile: true } },
);

// Keys stay on from here, so this is the file's last test.
test(
  "a half-filled form outlasts a revoked key",
  async (page, server) => {
    const root = await server.api("POST", "/keys", { name: "root", role: "admin" });
    const asRoot = (method: string, route: string, data?: object) =>
      page.request.fetch(`/api${route}`, {
        method,
        data,
        headers: { Authorization: `Bearer ${root.secret}` },
        failOnStatusCode: true,
      });
    const first = await (await asRoot("POST", "/keys", { name: "first", role: "admin" })).json();
    await eventually(async () => assert.equal((await page.request.get("/api/whoami")).status(), 401));
    async function signIn(key: string) {
      await page.getByLabel("API key").fill(key);
      await page.keyboard.press("Enter");
      await page.getByLabel("API key").waitFor({ state: "detached" });
    }
    await page.goto("/definitions/tasks");
    await signIn(first.secret);
    await button(page, "New task definition").click();
    await input(page, "Name").fill("survivor");
    await asRoot("DELETE", "/keys/first");
    await button(page, "Save").click();
    await signIn(root.secret);
    await confirm(page, "Save");
    assert.equal((await (await asRoot("GET", "/metadata/taskdefs/survivor")).json()).name, "survivor");
  },
  { expectErrors: /status of 401/ },
);
