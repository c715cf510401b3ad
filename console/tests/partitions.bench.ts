// Measures how long the grid of partitions takes to open in a browser with an empty cache.
//
//   ATTACCA_TEST_BINARY=/path/to/attacca npm run bench-partitions -- [jobs] [nights] [flags of attacca serve]
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { openPage, startBrowser, startServer } from "./harness";
import { operator } from "./shop";

const [jobCount = "200", nightCount = "90", ...flags] = process.argv.slice(2);
const OPENINGS = 5;
const jobs = Array.from({ length: Number(jobCount) }, (_, index) => `job_${String(index).padStart(3, "0")}`);
const nights = Array.from({ length: Number(nightCount) }, (_, ago) =>
  new Date(Date.now() - (ago + 1) * 86_400_000).toISOString().slice(0, 10),
);

const server = await startServer(flags);
const browser = await startBrowser();

try {
  // Each job but the first awaits another, as in a binary tree.
  const taskOf = (index: number) =>
    index ? operator("up", "AWAIT_WORKFLOW", { inputParameters: { name: jobs[(index - 1) >> 1] } }) : operator("load", "NOOP");
  await server.api(
    "PUT",
    "/metadata/workflow",
    jobs.map((name, index) => ({ name, tasks: [taskOf(index)] })),
  );
  const began = performance.now();
  for (const name of jobs)
    await server.api(
      "POST",
      "/workflow/bulk/start",
      nights.map((partition) => ({ request: { name, partition } })),
    );
  while ((await server.api("GET", "/workflow/search?size=0&query=status=RUNNING")).totalHits > 0) await sleep(200);
  assert.equal((await server.api("GET", "/partitions?size=0")).totalHits, jobs.length * nights.length);
  console.log(
    `${jobs.length * nights.length} runs started and awaited each other in ${Math.round(performance.now() - began)} ms`,
  );

  const times: number[] = [];
  for (let opening = 0; opening < OPENINGS; opening++) {
    const { page, problems } = await openPage(browser, server);
    await page.goto("/partitions", { waitUntil: "commit" });
    const painted = await page.waitForFunction(
      (title) =>
        document.querySelector(`[title="${title}"]`) &&
        new Promise((resolve) => requestAnimationFrame(() => resolve(performance.now()))),
      `${jobs[0]} ${nights[0]}: Completed`,
    );
    times.push(Math.round(Number(await painted.jsonValue())));
    assert.deepEqual(problems, []);
    await page.close();
  }
  times.sort((a, b) => a - b);
  console.log(
    `the grid of ${jobs.length} jobs and ${nights.length} nights: median ${times[OPENINGS >> 1]} ms, slowest ${times.at(-1)} ms`,
  );
} finally {
  await Promise.all([server.stop(), browser.close()]);
}
