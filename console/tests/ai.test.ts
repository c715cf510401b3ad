import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { after, before } from "node:test";
import { define } from "./desk";
import { consoleSuite, eventually, type Server } from "./harness";
import { button } from "./page";
import { operator, start } from "./shop";

const test = consoleSuite(["--outbound-allow=127.0.0.1"]);

const MARKUP = '<img src=x onerror="alert(1)"> **Leeds** is dry.';
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const SILENCE = Buffer.alloc(48_000).toString("base64");

const said = (message: object) => ({
  choices: [{ message: { role: "assistant", ...message }, finish_reason: "tool_calls" in message ? "tool_calls" : "stop" }],
  usage: { prompt_tokens: 1000, completion_tokens: 50, total_tokens: 1050 },
});

/** A model that asks for the forecast once, and then answers. */
function reply(route: string, body: string) {
  if (route.endsWith("/images/generations")) return { data: [{ b64_json: PIXEL }] };
  if (route.endsWith(":generateContent")) {
    return { candidates: [{ content: { parts: [{ inlineData: { mimeType: "audio/L16;rate=24000", data: SILENCE } }] } }] };
  }
  if (!body.includes('"tools"') || body.includes('"role":"tool"')) return said({ content: MARKUP });
  return said({
    tool_calls: [{ id: "call_1", type: "function", function: { name: "forecast", arguments: '{"city":"Leeds"}' } }],
  });
}

const provider = createServer(async (request, response) => {
  const body = (await request.toArray()).join("");
  response.setHeader("Content-Type", "application/json").end(JSON.stringify(reply(request.url ?? "", body)));
});
before(() => once(provider.listen(0, "127.0.0.1"), "listening"));
after(() => provider.close().closeAllConnections());

function asking(ref: string, type: string, llmProvider: string, more: object) {
  const baseUrl = `http://127.0.0.1:${(provider.address() as AddressInfo).port}`;
  return operator(ref, type, { inputParameters: { llmProvider, model: "small-1", baseUrl, ...more } });
}

async function finish(server: Server, name: string) {
  const id = await start(server, name);
  await eventually(async () => assert.equal((await server.api("GET", `/workflow/${id}?includeTasks=false`)).status, "COMPLETED"));
  return id;
}

test("a tool loop reads as a conversation, and its tokens are counted", async (page, server) => {
  const tools = [{ name: "forecast", type: "NOOP", inputSchema: { type: "object" } }];
  const loopOver = [
    asking("chat", "LLM_CHAT_COMPLETE", "mistral", { instructions: "Be brief.", userInput: "Will it rain in Leeds?", tools }),
    operator("call_1", "INLINE", { inputParameters: { evaluatorType: "javascript", expression: "({ rain: false })" } }),
  ];
  await define(server, "weather", [operator("loop", "DO_WHILE", { loopCondition: "$.loop.iteration < 2", loopOver })], {
    maxTokens: 5000,
  });
  await page.goto(`/runs/${await finish(server, "weather")}`);
  await page.getByText("2,100 tokens · budget 5,000").waitFor();
  await page.getByRole("tab", { name: "Conversation" }).click();
  const log = page.getByRole("log", { name: "Conversation" });
  await log.getByText(MARKUP, { exact: true }).waitFor();
  await log.getByText("1,050 tokens").nth(1).waitFor();
  await log.locator(".tool-call").getByText('"city": "Leeds"').waitFor();
  await log.locator("[data-role=tool]").getByText('"rain":false').waitFor();
  assert.equal(await log.locator("img").count(), 0);

  await page.goto("/");
  const tokens = page.getByRole("region", { name: "Tokens" });
  await tokens.getByText("2,100 tokens in all").waitFor();
  await tokens.getByRole("row", { name: "weather" }).getByText("2,000").waitFor();
  await server.api("POST", "/namespaces", { name: "quiet" });
  await page.goto("/ns/quiet/settings/namespaces");
  await button(page, "Count tokens").click();
  await page.getByRole("row", { name: "default" }).getByText("2,100").waitFor();
});

test(
  "of 200 turns, only those in sight are drawn",
  async (page, server) => {
    const messages = Array.from({ length: 401 }, (_, i) => ({
      role: i % 2 ? "assistant" : "user",
      message: `Line ${i}. ${"And so on. ".repeat(i ? i % 40 : 500)}`,
    }));
    await define(server, "long", [asking("chat", "LLM_CHAT_COMPLETE", "mistral", { messages })]);
    await page.goto(`/runs/${await finish(server, "long")}?step=chat`);
    await button(page, "查看这次尝试发送的内容").click();
    await button(page, "显示全部 5,508 个字符").click();
    await button(page, "跳到最新").click();
    await page.getByRole("log").getByText(MARKUP, { exact: true }).waitFor();
    assert((await page.locator(".message").count()) < 40);
  },
  { context: { locale: "zh-CN" } },
);

test("a generated image is shown, and speech can be played", async (page, server) => {
  await define(server, "poster", [
    asking("draw", "GENERATE_IMAGE", "openai", { prompt: "A depot" }),
    asking("speak", "GENERATE_AUDIO", "google_gemini", { text: "A depot" }),
  ]);
  const id = await finish(server, "poster");
  await page.goto(`/runs/${id}?step=draw`);
  await eventually(async () =>
    assert.equal(await page.getByAltText("A generated image").evaluate((img: HTMLImageElement) => img.naturalWidth), 1),
  );
  // The image's own URL soon expires.
  const [, download] = await Promise.all([
    page.waitForRequest(/download-url$/),
    page.waitForEvent("download"),
    page.getByRole("figure").getByRole("button", { name: "Download" }).click(),
  ]);
  assert.equal(await download.failure(), null);
  await page.goto(`/runs/${id}?step=speak`);
  await eventually(async () =>
    assert.equal(await page.locator("audio").evaluate((audio: HTMLAudioElement) => audio.duration), 1),
  );
});
