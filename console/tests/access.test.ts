import assert from "node:assert/strict";
import { consoleSuite, eventually } from "./harness";
import { button } from "./page";
import { openShop, start } from "./shop";

const test = consoleSuite();

test(
  "with keys on, the console asks for one, keeps to its role, and asks again once it is revoked",
  async (page, server) => {
    await openShop(server);
    const id = await start(server, "refund", { size: "large" });
    const admin = await server.api("POST", "/keys", { name: "root", role: "admin" });
    const asAdmin = (method: string, route: string, data?: object) =>
      page.request.fetch(`/api${route}`, {
        method,
        data,
        headers: { Authorization: `Bearer ${admin.secret}` },
        failOnStatusCode: true,
      });
    const viewer = await (await asAdmin("POST", "/keys", { name: "analyst", role: "viewer" })).json();
    await eventually(async () => assert.equal((await page.request.get("/api/whoami")).status(), 401));

    const signIn = async (key: string) => {
      await page.getByLabel("API key").fill(key);
      await page.keyboard.press("Enter");
    };
    await page.goto(`/runs/${id}`);
    await signIn("wrong");
    await page.getByText("This server does not know that key.").waitFor();
    await signIn(viewer.secret);
    await page.getByRole("heading", { name: "refund" }).waitFor();
    await button(page, "Terminate").focus();
    await page.getByText("This needs the operator role.").waitFor();

    await asAdmin("DELETE", "/keys/analyst");
    await signIn(admin.secret);
    await button(page, "Pause").click();
    await button(page, "Resume").waitFor();
    await button(page, "Sign out").click();
    await page.getByRole("heading", { name: "Sign in" }).waitFor();
    assert.equal(await page.evaluate(() => JSON.stringify([sessionStorage, localStorage]).includes("attacca-key")), false);
  },
  { expectErrors: /status of 401/ },
);
