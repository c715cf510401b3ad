import type { Page } from "playwright-core";

export const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });

/** Submits the open dialog, and waits until it has closed. */
export async function confirm(page: Page, verb: string) {
  await page.getByRole("dialog").getByRole("button", { name: verb, exact: true }).click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

export const card = (page: Page, ref: string, status?: string) =>
  page.locator(`[data-ref="${ref}"]${status ? `[data-status=${status}]` : ""}`);

export const field = (page: Page, label: string) => page.getByRole("dialog").getByLabel(label).first();
