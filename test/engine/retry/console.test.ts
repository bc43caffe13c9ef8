import { skill } from "legate";
import { describe, expect, test } from "vitest";
import { executablePath, faultsOn, useBrowser } from "../../support/browser.js";
import { hostWithSignIn } from "../../support/console.js";
import { paying, writing } from "../../support/effects.js";
import { loopback } from "../../support/loopback.js";

const throwing = (message) => () => Promise.reject(new Error(message));

describe.skipIf(!executablePath)("the console", () => {
  const { signIn } = useBrowser();
  const row = (page, text) => page.locator(".timeline li", { hasText: text }).first().waitFor();

  test("says why a task failed, and retries it alone or with all that match", async () => {
    const done = [];
    let mail = throwing("The mail server is down");
    const refund = writing(async (_, task) => {
      await task.race("quote", { quick: () => 1 });
      await task.effect("pay", { args: { cents: 150 }, run: () => void done.push("paid") });
      await task.step("mail", () => mail());
    });
    const server = await hostWithSignIn({ refund });
    const caller = await server.as({ tenant: "acme" });
    const [{ id }] = [await caller.send(), await caller.send(), await caller.send()];
    const page = await signIn(server, { place: `tasks/${id}` });
    await row(page, "Race decided quote");
    await page.button("Show error").click();
    await row(page, /Error in mail.*The mail server is down/);
    await row(page, /Effect began pay.*"cents": 150/s);
    expect(await faultsOn(page)).toEqual([]);

    mail = async () => void done.push("mailed");
    await page.button("Retry").click();
    await page.sees("are not repeated: pay.");
    await page.button("Retry", page.getByRole("dialog")).click();
    await page.sees("Retry of");
    await row(page, "Completed");
    await page.go("tasks?show=TASK_STATE_FAILED");
    await page.button("Retry all matching").click();
    await page.button("Retry all matching", page.getByRole("dialog")).click();
    await page.sees("Retried 2 tasks.");
    await expect.poll(() => done).toEqual(["paid", "paid", "paid", "mailed", "mailed", "mailed"]);
  });

  test("says who decided and what is owed, and gathers what needs attention", async () => {
    let status = 500;
    const receiver = await loopback((_, response) => response.writeHead(status).end());
    const configuration = { taskPushNotificationConfig: { url: receiver.url } };
    const server = await hostWithSignIn(
      {
        book: paying(async (_, task) => {
          await task.effect("hold", { args: {}, run() {}, compensate: throwing("The hold is locked") });
          await task.effect("charge", { args: {}, run() {} });
        }),
        wire: writing((_, task) => task.effect("wire", { args: { iban: "DE89" }, run: throwing("The bank hung up") })),
        wait: writing((_, task) => task.ask("size", "Which size?")),
        price: skill({ description: "Prices", effect: "read", reply: throwing("No such SKU") }),
      },
      { approvals: { clients: ["desk"] }, push: { backoff: 1, giveUpAfter: 1 }, egress: { allow: [receiver.url] } },
    );
    const caller = await server.as({ tenant: "acme", agent: "shop", scopes: ["legate.cancel"] });
    async function decide(user, verdict, { metadata }) {
      const approver = await server.as({ tenant: "acme", agent: "desk", user, scopes: ["legate.approve"] });
      await approver.call("POST", `/_legate/approvals/${metadata.legate.approval.id}/${verdict}`, {});
    }
    const booking = await caller.send({ skill: "book" });
    await decide("ann", "approve", booking);
    await decide("bob", "deny", await caller.until(booking.id, "AUTH_REQUIRED"));
    const [wired, waiting] = [
      await caller.send({ skill: "wire" }),
      await caller.send({ skill: "wait" }, { configuration }),
    ];
    await caller.cancel(waiting.id);
    await expect(caller.send({ skill: "price" })).rejects.toThrow("Internal error");

    const page = await signIn(server, { place: `tasks/${booking.id}` });
    await page.button("Show payloads").click();
    await row(page, /Approved hold by .* ann/);
    await row(page, /Denied charge by .* bob/);
    await row(page, "The hold is locked");
    await page.sees('The compensation of "hold" failed.');
    await page.go(`tasks/${waiting.id}`);
    await row(page, "Cancel requested by shop");
    await page.go(`tasks/${wired.id}`);
    await page.button("Show error").click();
    await row(page, "The bank hung up");
    await row(page, /Effect unknown wire.*DE89/s);

    await page.go("overview");
    await page.sees("Replies failed 1 time: 1 in price.");
    await page.getByRole("link", { name: "Show failed replies" }).click();
    await page.button("Show error").click();
    await page.sees("No such SKU");
    await page.go("decisions");
    await page.sees("Recent decisions");
    await page.getByText("Loading…").first().waitFor({ state: "hidden" });
    expect(await page.getByText("INTERNAL_ERROR").count()).toBe(0);

    await page.getByRole("link", { name: "Needs attention" }).click();
    await page.sees("Compensations owed");
    expect(await faultsOn(page)).toEqual([]);
    await page.act("Mark as compensated");
    await page.act("Settle", { Finding: { value: "no" }, "How you know": "Asked the bank" });
    status = 200;
    await page.act("Replay");
    await page.sees("Nothing needs attention");
  });
});
