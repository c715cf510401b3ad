// Measures how long a run with many branches takes to open in a browser with an empty cache.
//
//   ATTACCA_TEST_BINARY=/path/to/attacca npm run bench -- [branches] [flags of attacca serve]
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { openPage, startBrowser, startServer } from "./harness";
import { card } from "./page";
import { openShop, operator, start } from "./shop";

const [count = "100000", ...flags] = process.argv.slice(2);
const branches = Number(count);
const OPENINGS = 5;

const server = await startServer(flags);
const browser = await startBrowser();

async function measure(name: string, id: string, ref: string) {
  const times: number[] = [];
  let bytes = 0;
  for (let opening = 0; opening < OPENINGS; opening++) {
    const { page, problems } = await openPage(browser, server, { locale: "en-US" });
    await page.goto(`/runs/${id}`, { waitUntil: "commit" });
    await card(page, ref)
      .getByText(`of ${branches.toLocaleString("en-US")}`)
      .waitFor();
    const { now, read } = await page.evaluate(() => ({
      now: performance.now(),
      read: (performance.getEntriesByType("resource") as PerformanceResourceTiming[])
        .filter((entry) => entry.name.includes("/api/"))
        .map((entry) => entry.decodedBodySize),
    }));
    times.push(Math.round(now));
    bytes = read.reduce((sum, size) => sum + size, 0);
    assert.deepEqual(problems, []);
    await page.close();
  }
  times.sort((a, b) => a - b);
  console.log(`${name}: median ${times[OPENINGS >> 1]} ms, slowest ${times.at(-1)} ms, ${bytes} bytes from the API`);
}

async function until(done: () => Promise<boolean>) {
  while (!(await done())) await sleep(500);
}

try {
  await openShop(server);
  const items = Array.from({ length: branches }, (_, index) => index);

  const fork = await start(server, "newsletter", { readers: items });
  await until(async () => (await server.api("GET", `/workflow/${fork}/attempts?ref=sent`)).length > 0);
  await measure(`a dynamic fork with ${branches} open branches`, fork, "readers");

  await server.api("DELETE", `/workflow/${fork}`);
  await until(async () => (await server.api("GET", "/tasks/search?size=0&query=status=SCHEDULED")).totalHits === 0);
  await measure(`a dynamic fork with ${branches} cancelled branches`, fork, "readers");

  const each = operator("each", "FOR_EACH", {
    inputParameters: { items, maxConcurrency: 1000 },
    loopOver: [operator("step", "NOOP")],
  });
  const done = await start(server, "wide", {}, { workflowDef: { name: "wide", tasks: [each, operator("end", "NOOP")] } });
  await until(async () => (await server.api("GET", `/workflow/${done}/status`)).status === "COMPLETED");
  await measure(`a FOR_EACH with ${branches} finished batches`, done, "each");
} finally {
  await Promise.all([server.stop(), browser.close()]);
}
