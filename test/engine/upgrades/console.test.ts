import { describe, expect, test } from "vitest";
import { executablePath, faultsOn, useBrowser } from "../../support/browser.js";
import { hostWithSignIn } from "../../support/console.js";
import { withPausedTask } from "./support.js";

/** The provider knows the console's address, so a restart must keep it. */
async function onOnePort(agent) {
  const server = await hostWithSignIn(agent);
  server.config.listen = new URL(server.url).host;
  return server;
}

describe.skipIf(!executablePath)("the console", () => {
  const { signIn } = useBrowser();

  test("leads from the overview to a paused task, which an operator resumes, abandons and makes good", async () => {
    const { server, operator, id } = await withPausedTask(onOnePort, { tenant: "acme" });
    const page = await signIn(server, { place: "overview" });
    await page.sees("1 paused task: 1 diverged.");
    await page.getByRole("link", { name: "Show paused tasks" }).click();
    await page.sees("Paused: diverged");
    expect(await page.locator("tbody tr").count()).toBe(1);
    await page.go("attention");
    await page.sees("The handler did not come back");
    await page.go(`tasks/${id}`);
    await page.sees('task.effect("pay")');
    await page.sees("Roll back or fix the code");
    expect(await faultsOn(page)).toEqual([]);

    const { version } = await operator.summary(id);
    await page.act("Resume");
    await operator.untilPaused(id);
    expect((await operator.summary(id)).version).toBeGreaterThan(version);
    await page.reload();
    await page.act("Abandon");
    await page.sees("Failed after effect, compensation owed");
    await page.act("Mark as compensated");
    expect(await operator.ids("uncompensated=true")).toEqual([]);
  });
});
