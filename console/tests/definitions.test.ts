import assert from "node:assert/strict";
import type { Locator, Page } from "playwright-core";
import { choose, fork, task } from "./definitions-fixtures";
import { consoleSuite, eventually, type Server } from "./harness";
import { button, card, confirm } from "./page";

const test = consoleSuite();

const field = (page: Page, name: string) => page.getByLabel(name, { exact: true }).and(page.locator("input, textarea"));
const focused = (locator: Locator) => locator.and(locator.page().locator(":focus")).waitFor();
const register = (server: Server, ...definitions: object[]) => server.api("PUT", "/metadata/workflow", definitions);

async function assertCards(page: Page, refs: string[]) {
  const drawn = () => page.locator("[data-ref]").evaluateAll((cards) => cards.map((one) => one.getAttribute("data-ref")));
  await eventually(async () => assert.deepEqual(await drawn(), refs));
}

/** Drops something on the slot so described, and waits for its card to be selected. */
async function drop(source: Locator, where: string, ref: string) {
  await source.dragTo(button(source.page(), `Add a task ${where}`));
  await focused(card(source.page(), ref));
}

async function setReference(page: Page, ref: string) {
  await field(page, "Reference").fill(ref);
  await page.keyboard.press("Enter");
  await card(page, ref).waitFor();
}

async function save(page: Page, choice: string) {
  await button(page, "Save").click();
  if (choice.startsWith("Overwrite")) await page.getByRole("radio", { name: /^Over/ }).check();
  await confirm(page, choice);
}

async function typeJson(page: Page, text: string) {
  await page.getByRole("textbox", { name: "Definition as JSON" }).press("Control+a");
  await page.keyboard.insertText(text);
}

test("compose a pipeline by dragging, save and run it", async (page, server) => {
  await server.api("POST", "/metadata/taskdefs", [{ name: "统计", inputKeys: ["site"], outputKeys: ["rows"] }]);
  const palette = (name: string) => page.getByRole("region", { name: "Palette" }).getByRole("button", { name, exact: true });
  await page.goto("/definitions");
  await page.getByRole("link", { name: "New workflow" }).click();
  await field(page, "Name").fill("nightly");
  await field(page, "Inputs").fill("sites");
  await page.keyboard.press("Enter");

  await drop(palette("Script"), "to the workflow", "script");
  await field(page, "Script").fill("$.input.split(',')");
  await button(page, "Add input").click();
  await field(page, "input").pressSequentially("${sit");
  await page.getByRole("option", { name: "workflow.input.sites" }).click();

  await drop(palette("For each"), "after script", "for_each");
  await card(page, "for_each").getByText("2 errors").waitFor();
  await field(page, "Items").pressSequentially("${scr");
  await page.keyboard.press("Enter");

  await field(page, "Find a task").fill("统");
  await drop(palette("统计"), "to for_each", "统计");
  await field(page, "site").pressSequentially("${item");
  await page.keyboard.press("Enter");

  await card(page, "script").click();
  await setReference(page, "split");
  await page.getByText("No problems").waitFor();
  await save(page, "Save version 1");
  assert.match(page.url(), /name=nightly&version=1/);

  await button(page, "Run").click();
  await page.getByRole("dialog").getByLabel("sites", { exact: true }).fill("北京,Oslo");
  await button(page, "Start run").click();
  await page.waitForURL("/runs/*");
  for (const site of ["北京", "Oslo"]) {
    const [{ taskId, workflowInstanceId, inputData }] = await server.api("GET", "/tasks/poll/batch/统计?timeout=5000");
    assert.deepEqual(inputData, { site });
    await server.api("POST", "/tasks", { taskId, workflowInstanceId, status: "COMPLETED", outputData: { site } });
  }
  const run = await server.api("GET", new URL(page.url()).pathname.replace("runs", "workflow"));
  assert.equal(run.status, "COMPLETED");
  assert.equal(run.tasks[1].outputData.succeeded, 2);
});

test("the palette and the forms follow the server's table of types", async (page, server) => {
  const form = { title: "Fax", summary: "Sends a fax", ref: "fax", inputs: [{ key: "number", label: "Number" }] };
  const types = [...(await server.api("GET", "/metadata/tasktypes")), { type: "FAX", class: "OUTGOING", since: 1, form }];
  await page.route("**/api/metadata/tasktypes", (route) => route.fulfill({ json: types }));
  const palette = (name: string) => page.getByRole("region", { name: "Palette" }).getByRole("button", { name, exact: true });
  await page.goto("/definitions");
  await page.getByRole("link", { name: "New workflow" }).click();
  await field(page, "Name").fill("outgoing");

  await drop(palette("HTTP call"), "to the workflow", "http");
  await page.getByText("It has no URL, so it will fail.").first().waitFor({ state: "attached" });
  await field(page, "URL").fill("http://example.invalid/");
  await drop(palette("Fax"), "after http", "fax");
  await field(page, "Number").fill("ext 12");
  await save(page, "Save version 1");

  const { tasks } = await server.api("GET", "/metadata/workflow/outgoing");
  assert.deepEqual(tasks[0].inputParameters, { http_request: { method: "GET", uri: "http://example.invalid/" } });
  assert.deepEqual([tasks[1].type, tasks[1].inputParameters], ["FAX", { number: "ext 12" }]);
});

test("move a task into a branch, draw and cut dependencies, undo and redo", async (page, server) => {
  const dag = task("dag", "DAG", { tasks: [task("x"), task("y")] });
  await register(server, { name: "moves", tasks: [dag, ...fork("f", [task("a")]), task("b")] });
  await page.goto("/definitions/edit?name=moves");
  await button(page, "Show the whole graph").click();
  await drop(card(page, "b"), "after a", "b");
  await assertCards(page, ["dag", "x", "y", "f", "a", "b", "f_join"]);
  await button(page, "Undo").click();
  await assertCards(page, ["dag", "x", "y", "f", "a", "f_join", "b"]);
  assert.equal(await page.getByText("Unsaved changes").count(), 0);
  await button(page, "Redo").click();

  async function connect(from: string, to: string) {
    await page
      .locator(".react-flow__node", { has: card(page, from) })
      .locator(".dot")
      .hover();
    await page.mouse.down();
    const box = (await card(page, to).boundingBox()) ?? assert.fail(to);
    await page.mouse.move(box.x + 20, box.y + 20, { steps: 3 });
    await page.mouse.up();
  }
  await connect("y", "x");
  await button(page, "Stop x waiting for y").click();
  await connect("x", "y");
  await button(page, "Stop y waiting for x").waitFor();
  await connect("y", "x");
  await page.getByText("y already waits for x, so this would make a cycle.").waitFor();

  await save(page, "Save version 2");
  const { tasks } = await server.api("GET", "/metadata/workflow/moves?version=2");
  assert.deepEqual([tasks[0].tasks[0].dependsOn, tasks[0].tasks[1].dependsOn, tasks[2].joinOn], [undefined, ["x"], ["b"]]);
});

test("edit with the keyboard alone, and be asked before leaving", async (page, server) => {
  await register(server, { name: "keys", tasks: [task("a", "NOOP"), choose("s", { yes: [task("b", "NOOP")] })] });
  await page.goto("/definitions/edit?name=keys");
  async function press(key: string, next: Locator) {
    await page.keyboard.press(key);
    await focused(next);
  }
  await button(page, "Start").focus();
  await press("ArrowDown", card(page, "a"));
  await press("a", page.getByRole("dialog").getByLabel("Find a task"));
  await page.keyboard.type("no-op");
  await press("Enter", card(page, "noop"));
  await press("Enter", field(page, "Reference"));
  await setReference(page, "c");
  await press("Escape", card(page, "c"));
  await press("Alt+ArrowUp", card(page, "c"));
  await assertCards(page, ["c", "a", "s", "b"]);
  await press("m", field(page, "Where"));
  await page.keyboard.type("default");
  await page.getByRole("option", { name: "to the default case of s" }).and(page.locator("[data-combobox-selected]")).waitFor();
  await press("Enter", card(page, "c"));
  await assertCards(page, ["a", "s", "b", "c"]);
  await press("Delete", card(page, "s"));
  await press("Control+z", card(page, "c"));

  await page.getByRole("link", { name: "keys" }).press("Enter");
  await button(page, "Keep editing").press("Enter");
  await button(page, "Run").press("Enter");
  await button(page, "Start run").press("Enter");
  const link = await page.getByRole("link", { name: "Follow it in a new tab" }).getAttribute("href");
  const run = await server.api("GET", String(link).replace("runs", "workflow"));
  assert.equal(run.tasks.at(-1).referenceTaskName, "c");
  await button(page, "Done").press("Enter");

  await page.getByRole("link", { name: "keys" }).press("Enter");
  await button(page, "Discard changes").press("Enter");
  await assertCards(page, ["a", "s", "b"]);
});

test("opening, editing and saving loses nothing, and the JSON keeps in step", async (page, server) => {
  const exact = '{"z":1.0,"10":9007199254740993,"2":[1e400,-0],"__proto__":{"text":"a\\r\\nb"}}';
  const written = (more: string) =>
    `{"name":"exact",${more}"metadata":${exact},"tasks":[{"name":"s","taskReferenceName":"s","type":"SWITCH",${more}` +
    `"evaluatorType":"value-param","expression":"z","inputParameters":${exact},"decisionCases":{"2":[],"1":[]}}]}`;
  const route = `${server.url}/api/metadata/workflow`;
  await fetch(route, { method: "POST", headers: { "Content-Type": "application/json" }, body: written("") });
  const read = async () => (await (await fetch(`${route}/exact`)).text()).replace(/"updateTime":\d+/, "");
  const before = await read();
  assert(before.includes(exact));

  await page.goto("/definitions/edit?name=exact");
  await card(page, "s").click();
  assert.equal(await field(page, "10").inputValue(), "9007199254740993");
  assert.deepEqual(await page.locator(".flow-caption").allInnerTexts(), ["2", "1", "otherwise"]);
  await setReference(page, "t");
  await save(page, "Overwrite version 1");
  assert.equal(await read(), before.replace('"taskReferenceName":"s"', '"taskReferenceName":"t"'));

  await page.getByRole("tab", { name: "JSON" }).click();
  await page.getByText('"taskReferenceName": "t"').waitFor();
  await typeJson(page, '{"name": ');
  await button(page, "Go back to the last valid JSON").waitFor();
  assert(await button(page, "Save").isDisabled());

  const withUnknown = written('"colour":{"3":1,"1":18446744073709551615},');
  await typeJson(page, withUnknown);
  await card(page, "s").getByText("1 warning").waitFor();
  await page.getByRole("tab", { name: "Properties" }).click();
  await setReference(page, "u");
  const [request] = await Promise.all([page.waitForRequest(/overwrite=true/), save(page, "Overwrite version 1")]);
  assert.equal(request.postData(), withUnknown.replace('"taskReferenceName":"s"', '"taskReferenceName":"u"'));
});

test("find a workflow, compare its versions and delete one; markup stays text", async (page, server) => {
  const markup = "<img src=x onerror=alert(1)>";
  const name = `每日对账/${markup}`;
  const version = (number: number, ...more: object[]) => ({
    name,
    version: number,
    description: markup,
    tasks: [task(markup, "SIMPLE", { inputParameters: { [markup]: `limit ${number}` } }), choose("s", { [markup]: more })],
  });
  await register(server, version(1), version(2, task("audit")), { name: "other", tasks: [task("a")] });
  async function assertInert(where: Locator) {
    await where.getByText(markup).first().waitFor();
    assert.equal(await page.locator("img[src=x]").count(), 0);
  }

  await page.goto("/definitions");
  await page.getByRole("link", { name: "other" }).waitFor();
  await page.getByRole("searchbox").fill("对账");
  await page.getByRole("link", { name: "other" }).waitFor({ state: "detached" });
  await assertInert(page.getByRole("table"));
  await page.getByRole("link", { name }).click();
  await assertInert(page.getByRole("region", { name: "Workflow graph" }));

  await page.getByRole("tab", { name: "Versions" }).click();
  const changes = page.getByRole("list", { name: "Changed tasks" });
  await assertInert(changes);
  assert.deepEqual(await changes.getByRole("listitem").allTextContents(), [`${markup} changed`, "audit added"]);
  await page.locator(".cm-merge-a .cm-changedLine", { hasText: "limit 1" }).waitFor();
  await page.locator(".cm-merge-b .cm-changedLine", { hasText: "limit 2" }).waitFor();

  await button(page, "More actions").click();
  await page.getByRole("menuitem", { name: "Delete this version" }).click();
  await confirm(page, "Delete");
  await assertCards(page, [markup, "s"]);

  await page.getByRole("link", { name: "Edit" }).click();
  await page.getByRole("region", { name: "Palette" }).waitFor();
  await card(page, markup).click();
  await assertInert(page.getByRole("region", { name: "Workflow graph" }));

  await register(server, { ...version(1), description: "saved meanwhile" });
  await button(page, "Save").click();
  await page.getByText("is not the one that you opened").waitFor();
});

test("change a task definition, and keep the fields that its form lacks", async (page, server) => {
  await server.api("POST", "/metadata/taskdefs", [{ name: "charge", backoffJitterMs: 250 }]);
  await page.goto("/definitions/tasks");
  await page.getByRole("link", { name: "charge" }).click();
  await field(page, "Retries").fill("7");
  await button(page, "Save").click();
  await page.getByRole("cell", { name: "7", exact: true }).waitFor();
  assert.equal((await server.api("GET", "/metadata/taskdefs/charge")).backoffJitterMs, 250);
});
