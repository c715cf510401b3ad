import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { consoleSuite, providerFlags } from "./harness";
import { button, confirm, field } from "./page";

const switcher = (page: Page) => page.getByRole("navigation").getByLabel("Namespace").first();

async function switchTo(page: Page, name: string, path: string) {
  await switcher(page).click();
  await page.getByRole("option", { name, exact: true }).click();
  await page.waitForURL(path);
}

const open = consoleSuite();

open(
  "a namespace is made, worked in, switched from, changed and deleted, and gets a key",
  async (page, server) => {
    await server.api("PUT", "/environment/REGION", "north");
    await page.goto("/settings/namespaces");
    await page.getByRole("link", { name: "default" }).waitFor();
    assert.equal(await switcher(page).count(), 0);

    await button(page, "New namespace").click();
    await field(page, "Name").fill("Shop");
    await button(page, "Save").click();
    await page.getByText("lower-case").first().waitFor();
    await field(page, "Name").fill("shop");
    await field(page, "Most open runs").fill("5");
    await field(page, "Events").fill("kafka:shop.*");
    await page.keyboard.press("Enter");
    await confirm(page, "Save");

    await switchTo(page, "shop", "/ns/shop/settings");
    await page.getByText("No environment values yet").waitFor();
    await button(page, "New value").click();
    await field(page, "Name").fill("REGION");
    await field(page, "Value").fill("south");
    await confirm(page, "Save");
    assert.equal(await (await page.request.get("/ns/shop/api/environment/REGION")).text(), "south");
    const links = await page.locator("a[href^='/']").evaluateAll((all) => all.map((link) => link.getAttribute("href")));
    assert(links.length > 5 && links.every((link) => link?.startsWith("/ns/shop")), String(links));
    await switchTo(page, "default", "/settings");
    await page.getByText("north").waitFor();

    await page.goto("/ns/shop/settings/namespaces");
    await button(page, "More for shop").click();
    await page.getByRole("menuitem", { name: "Edit" }).click();
    await field(page, "Runs are kept for").fill("30d");
    await server.api("PUT", "/namespaces/shop", { ...(await server.api("GET", "/namespaces/shop")), description: "meanwhile" });
    await confirm(page, "Save");
    const { description, retain, maxOpenRuns, grants } = await server.api("GET", "/namespaces/shop");
    assert.deepEqual([description, retain, maxOpenRuns, grants], ["meanwhile", "30d", 5, { events: ["kafka:shop.*"] }]);

    await page.getByRole("tab", { name: "Keys" }).click();
    for (const name of ["root", "packer"]) {
      await button(page, "New key").click();
      await field(page, "Name").fill(name);
      if (name === "packer") await field(page, "Expires").fill("2999-01-31T12:00");
      await button(page, "Make the key").click();
      await page.getByText(/^atk_/).waitFor();
      await confirm(page, "Done");
    }
    await page.getByRole("row", { name: /packer.*root.*worker.*shop.*2999/ }).waitFor();

    await page.getByRole("tab", { name: "Namespaces" }).click();
    await button(page, "More for shop").click();
    await page.getByRole("menuitem", { name: "Delete" }).click();
    await field(page, "Type shop").fill("sho");
    await page.keyboard.press("Enter");
    await page.getByText("That is not the namespace's name.").waitFor();
    await field(page, "Type shop").fill("shop");
    await page.keyboard.press("Enter");
    await page.waitForURL("/settings/namespaces");
    await page.goto("/ns/shop/runs");
    await page.getByRole("link", { name: "Go to default" }).waitFor();
  },
  { expectErrors: /status of 40[04]/ },
);

assert(providerFlags, "this needs an identity provider: run go test ../e2e/browser");
const closed = consoleSuite(providerFlags);

const singleSignOn = (page: Page) => page.getByRole("link", { name: "Use single sign-on" });

async function answerProvider(page: Page, user: string) {
  await page.getByLabel("User").fill(user);
  await page.keyboard.press("Enter");
}

async function signIn(page: Page, user: string) {
  await singleSignOn(page).click();
  await answerProvider(page, user);
}

closed(
  "people sign in through the provider, have a role in each namespace, and keep their work when a session ends",
  async (page) => {
    await page.goto("/settings/namespaces");
    await signIn(page, "bo+guest");
    await page.getByText("None of your groups has a role").waitFor();
    await signIn(page, "cy+root");
    for (const name of ["dispatch", "shop"]) {
      await button(page, "New namespace").click();
      await field(page, "Name").fill(name);
      await confirm(page, "Save");
    }
    assert.equal(await page.evaluate(() => document.cookie), "");
    await button(page, "Sign out").click();
    await page.waitForURL("/");

    await page.goto("/settings");
    await signIn(page, "ana+shop+dispatch");
    await page.waitForURL("/ns/dispatch/settings");
    await page.getByText("ana@example.com").waitFor();
    await button(page, "New value").focus();
    await page.getByText("This needs the admin role.").waitFor();
    await switchTo(page, "shop", "/ns/shop/settings");
    await button(page, "New value").click();
    await field(page, "Name").fill("SURVIVOR");

    await page.context().clearCookies();
    await button(page, "Save").click();
    const [tab] = await Promise.all([page.waitForEvent("popup"), singleSignOn(page).click()]);
    await answerProvider(tab, "ana+shop+dispatch");
    await singleSignOn(page).waitFor({ state: "detached" });
    await tab.close();
    await confirm(page, "Save");
    await button(page, "Edit SURVIVOR").waitFor();
  },
  { expectErrors: /status of 401/ },
);

closed(
  "an admin ends a person's sessions",
  async (page) => {
    await page.goto("/settings/keys");
    await signIn(page, "cy+root");
    await button(page, "Sign a person out").click();
    await field(page, "Name").fill("cy@example.org");
    await button(page, "Sign them out").click();
    await page.getByText("cy@example.org has no session").waitFor();
    await field(page, "Name").fill("cy@example.com");
    await button(page, "Sign them out").click();
    await singleSignOn(page).waitFor();
  },
  { expectErrors: /status of 40[14]/ },
);
