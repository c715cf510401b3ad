import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import type { Locator } from "playwright-core";
import { answer, define } from "./desk";
import { consoleSuite } from "./harness";
import { button } from "./page";
import { operator, start } from "./shop";

const test = consoleSuite();

test("a run's files are listed, and are saved from there or from a handle", async (page, server) => {
  await define(server, "report", [operator("made", "WAIT")]);
  const id = await start(server, "report");
  await page.goto(`/runs/${id}?tab=files`);
  await page.getByText("This run has no files").waitFor();

  const body = "<script>alert(1)</script>".repeat(100);
  const headers = { "Content-Type": "text/html" };
  const stored = await fetch(`${server.url}/api/files/${id}?fileName=report.html`, { method: "POST", headers, body });
  const { fileHandleId } = (await stored.json()) as { fileHandleId: string };
  await answer(server, id, "made", "COMPLETED", { report: fileHandleId });

  async function saves(link: Locator) {
    const [download] = await Promise.all([page.waitForEvent("download"), link.click()]);
    assert.equal(download.suggestedFilename(), "report.html");
    assert.equal(await readFile(await download.path(), "utf8"), body);
  }
  await page.reload();
  await page.getByText("2.4 KB").waitFor();
  await saves(button(page, "report.html"));
  await page.getByRole("tab", { name: "Input and output" }).click();
  await saves(page.getByRole("link", { name: fileHandleId }));
});
