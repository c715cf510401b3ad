import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";

/** Bounds every wait. Only a failing test waits it out. */
export const patience = Number(process.env.ATTACCA_TEST_PATIENCE ?? 90_000);

/** The identity provider that go test ../e2e/browser starts, and the flags with which a server uses it. */
export const issuer = process.env.ATTACCA_TEST_ISSUER;
export const providerFlags = process.env.ATTACCA_TEST_ISSUER_FLAGS?.split(" ");

// biome-ignore lint/suspicious/noExplicitAny: tests read replies of every shape
export type Reply = any;

export interface Server {
  url: string;
  /** Calls a route under /api, and fails unless it succeeds. */
  api(method: string, route: string, body?: unknown): Promise<Reply>;
  stop(): Promise<void>;
}

/** Starts the binary that ATTACCA_TEST_BINARY names, from an empty folder. */
export async function startServer(flags: string[] = [], key?: string): Promise<Server> {
  const binary = process.env.ATTACCA_TEST_BINARY;
  assert(binary, "set ATTACCA_TEST_BINARY to the absolute path of an attacca binary");
  const folder = mkdtempSync(join(tmpdir(), "attacca-console-"));
  const child = spawn(binary, ["serve", "--listen=127.0.0.1:0", "--log-level=error", ...flags], {
    cwd: folder,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(child, "exit");
  process.once("exit", () => child.kill("SIGKILL"));
  let url: string | undefined;
  for await (const line of createInterface(child.stdout)) {
    url = line.match(/listening on (\S+)/)?.[1];
    if (url) break;
  }
  assert(url, "the server ended before it listened");
  return {
    url,
    async api(method, route, body) {
      const headers = { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) };
      const response = await fetch(`${url}/api${route}`, { method, headers, body: JSON.stringify(body) });
      const text = await response.text();
      assert(response.ok, `${method} ${route}: ${response.status} ${text}`);
      return text && response.headers.get("Content-Type")?.includes("json") ? JSON.parse(text) : text;
    },
    async stop() {
      child.kill("SIGKILL");
      await ended;
      rmSync(folder, { recursive: true });
    },
  };
}

export function startBrowser(): Promise<Browser> {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.ATTACCA_TEST_CHROMIUM ?? onPath.find(existsSync);
  assert(executablePath, "chromium is not on PATH, and ATTACCA_TEST_CHROMIUM is not set");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Opens a tab, and collects what must never happen in it: console errors, dialogs, requests to other hosts. */
export async function openPage(browser: Browser, server: Server, options?: BrowserContextOptions) {
  const page = await browser.newPage({
    baseURL: server.url,
    viewport: { width: 1440, height: 900 },
    locale: "en-US",
    reducedMotion: "reduce",
    ...options,
  });
  page.setDefaultTimeout(patience);
  const problems: string[] = [];
  const hosts = issuer ? [server.url, issuer] : [server.url];
  page.on("console", (message) => message.type() === "error" && problems.push(`${message.text()} (${message.location().url})`));
  page.on("pageerror", (error) => problems.push(String(error.stack)));
  page.on(
    "request",
    (request) => hosts.some((host) => request.url().startsWith(host)) || problems.push(`request to ${request.url()}`),
  );
  page.on("dialog", (dialog) => {
    if (dialog.type() !== "beforeunload") problems.push(`dialog: ${dialog.message()}`);
    return dialog.accept();
  });
  return { page, problems };
}

/** Repeats a check until it passes, and returns its result. */
export async function eventually<T>(check: () => Promise<T>): Promise<T> {
  for (const deadline = Date.now() + patience; ; await sleep(30)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

interface TestOptions {
  /** The browser logs each refused request as an error. These are the ones that the test provokes. */
  expectErrors?: RegExp;
  context?: BrowserContextOptions;
}

/** Starts one server and one browser for a file's tests, and returns the function that declares them. */
export function consoleSuite(flags?: string[], key?: string) {
  let server: Server;
  let browser: Browser;
  before(async () => {
    server = await startServer(flags, key);
    browser = await startBrowser();
  });
  after(() => Promise.all([server?.stop(), browser?.close()]));
  return (name: string, body: (page: Page, server: Server) => Promise<void>, { expectErrors, context }: TestOptions = {}) =>
    test(name, async (t) => {
      const { page, problems } = await openPage(browser, server, context);
      t.after(() => page.close());
      await body(page, server).catch(async (error) => {
        t.diagnostic(`${page.url()}\n${problems.join("\n")}\n${await page.locator("body").innerText()}`);
        throw error;
      });
      assert.deepEqual(
        problems.filter((problem) => !expectErrors?.test(problem)),
        [],
      );
    });
}
