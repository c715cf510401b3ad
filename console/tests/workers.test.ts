import assert from "node:assert/strict";
import { define, tasksOf, toast } from "./desk";
import { consoleSuite } from "./harness";
import { button, confirm } from "./page";
import { start, task } from "./shop";

const test = consoleSuite();

test("a slow worker is found, and its task goes to another", async (page, server) => {
  await page.goto("/workers");
  await page.getByText("No workers yet").waitFor();

  const slow = 'pod/"<b>*';
  const poll = (worker: string) => server.api("GET", `/tasks/poll/batch/pack?workerid=${encodeURIComponent(worker)}`);
  await define(server, "packing", [task("pack")]);
  await start(server, "packing");
  await poll("other");
  await start(server, "packing");
  const [{ workflowInstanceId, taskId }] = await poll(slow);
  await server.api("POST", "/tasks", { workflowInstanceId, taskId, workerId: slow, status: "COMPLETED" });
  const id = await start(server, "packing");
  await poll(slow);

  await page.goto("/workers");
  const first = page.getByRole("row").nth(1);
  await first.getByText("other", { exact: true }).waitFor();
  await page.getByText("Slowest").click();
  await first.getByText(slow, { exact: true }).waitFor();
  await first.getByTitle("Show the tasks that it holds").click();
  const links = page.getByRole("dialog").getByRole("link");
  await links.first().waitFor();
  assert.equal(await links.getAttribute("title"), id);
  await page.keyboard.press("Escape");

  await button(page, `Release ${slow}`).click();
  await confirm(page, "Release");
  await toast(page, "teal", "Tasks released: 1.");
  await first.getByText("Drained", { exact: true }).waitFor();
  assert.deepEqual(await poll(slow), []);
  assert.equal((await tasksOf(server, id))[0].status, "SCHEDULED");

  await server.api("PUT", "/workers/other/drain");
  await poll(slow);
  await page.goto(`/runs/${id}`);
  await page.getByRole("link", { name: "See the workers" }).click();
  await button(page, `Resume ${slow}`).click();
  await button(page, `Drain ${slow}`).waitFor();
  assert.equal((await poll(slow))[0].retryCount, 0);
});
