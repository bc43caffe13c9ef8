import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { beforeAll, expect, onTestFinished } from "vitest";
import { OPERATOR } from "./console.js";

export const executablePath = process.env.PATH.split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)))
  .find(existsSync);

export const PHONE = { viewport: { width: 375, height: 700 } };

/** Starts one browser for a suite. Each page of it has a profile of its own. */
export function useBrowser() {
  let browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
    return () => browser.close();
  });

  /** The test fails if the page throws, or breaks its content security policy. */
  async function open(url, options = {}) {
    const page = await browser.newPage(options);
    const faults = [];
    page.setDefaultTimeout(15_000);
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (line) => /Content Security|Trusted/i.test(line.text()) && faults.push(line.text()));
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    await page.goto(url);
    const button = (name, within = page) => within.getByRole("button", { name, exact: true });
    return Object.assign(page, {
      button,
      sees: (text) => page.getByText(text).filter({ visible: true }).first().waitFor(),
      go: (place) => page.goto(`${url.split("#")[0]}#/${place}`),
      /** Presses a button, fills in its dialog by label, confirms, and closes its result if it shows one. */
      async act(name, fields = {}) {
        await button(name).first().click();
        const dialog = page.getByRole("dialog");
        for (const [label, value] of Object.entries(fields)) {
          const field = dialog.getByLabel(new RegExp(`^${label}`));
          await (typeof value === "string" ? field.fill(value) : field.selectOption(value));
        }
        await dialog.waitFor();
        if (await button("Continue", dialog).isVisible()) await button("Continue", dialog).click();
        await button(name, dialog).click();
        await page.locator("dialog [type=submit]").waitFor({ state: "hidden" });
        if (!(await dialog.isVisible())) return undefined;
        const result = await dialog.getByRole("status").innerText();
        await button("Close", dialog).click();
        return result;
      },
    });
  }

  async function signIn(server, { place = "", claims = OPERATOR, ...options } = {}) {
    server.visitor.claims = claims;
    const page = await open(`${server.url}/console/#/${place}`, options);
    await page.getByRole("link", { name: "Continue with single sign-on" }).click();
    await page.getByRole("navigation").waitFor();
    return page;
  }
  return { open, signIn };
}

/** What axe counts as serious or critical, and a page that is wider than its window. */
export async function faultsOn(page) {
  if (!(await page.evaluate("!!globalThis.axe"))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate('axe.run({ resultTypes: ["violations"], preload: false })');
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  const wide = await page.evaluate("document.documentElement.scrollWidth > innerWidth");
  return [...serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), ...(wide ? ["it scrolls sideways"] : [])];
}
