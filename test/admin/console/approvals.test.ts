import { request as forward } from "node:http";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { executablePath, faultsOn, PHONE, useBrowser } from "../../support/browser.js";
import { hostWithSignIn, OPERATOR } from "../../support/console.js";
import { paying } from "../../support/effects.js";
import { loopback } from "../../support/loopback.js";
import { eventually, sink } from "../../support/push.js";
import { host } from "../../support/server.js";
import { POSTGRES } from "../../support/stores.js";

const policy = {
  rules: [{ name: "large", when: 'action == "legate.effect" && args.cents > 1000', verdict: "review", approvers: 2 }],
};

function refunds() {
  const run = vi.fn();
  const editable = z.object({ cents: z.int().positive() });
  const refund = paying((cents, task) =>
    task.effect("pay", { args: { order: "A-1001", cents: Number(cents) }, editable, run }),
  );
  return { skills: { refund }, paid: () => run.mock.calls.map(([args]) => args.cents) };
}

/** Sends each request to the next node. */
async function balancer() {
  const nodes = [];
  let turn = 0;
  const { url } = await loopback((request, response) => {
    const { method, headers } = request;
    const sent = forward(nodes[turn++ % nodes.length].url + request.url, { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(sent.on("error", () => response.destroy()));
  });
  return { url, nodes };
}

const placeOf = (task) => `approvals/${task.metadata.legate.approval.id}`;

describe.skipIf(!executablePath && !process.env.CI)("an approval's page", { timeout: 90_000 }, () => {
  const { open, signIn } = useBrowser();

  test.skipIf(!POSTGRES)("two people follow a notification's link on a phone, sign in, and decide", async () => {
    const { skills, paid } = refunds();
    const [chat, front] = [await sink(), await balancer()];
    const keys = { kind: "postgres", publicUrl: front.url, policy, approvals: { notify: [{ url: chat.url }] } };
    const first = await hostWithSignIn(skills, keys);
    front.nodes.push(first, await host(skills, { ...first.config, issuer: first.issuer }));
    const ada = await first.as({ agent: "assistant", user: "ada" });
    await ada.send("7000");
    const task = await ada.send("15000");
    await ada.send({ taskId: task.id, text: "actually, make it 50" });
    const link = await eventually(() =>
      chat.taken
        .find(({ event }) => event.approval.taskId === task.id)
        .event.text.split(" ")
        .at(-1),
    );
    async function follow(sub) {
      first.visitor.claims = { ...OPERATOR, sub, name: sub };
      const page = await open(link, PHONE);
      await page.getByRole("link", { name: "Continue with single sign-on" }).click();
      await page.sees("actually, make it 50");
      expect(page.url()).toBe(link);
      expect(await page.locator("main").innerText()).not.toContain("7000");
      return page;
    }

    const bob = await follow("bob");
    await bob.button("Edit and approve").click();
    const dialog = bob.getByRole("dialog");
    await dialog.getByLabel("cents").fill("5000");
    await bob.button("Continue", dialog).click();
    await dialog.getByText("5000").waitFor();
    await bob.button("Edit and approve", dialog).click();
    await bob.sees("You have approved this already");
    expect(await bob.button("Approve").count()).toBe(0);
    expect(paid()).toEqual([]);

    const cy = await follow("cy");
    await cy.sees("1 of 2, from bob");
    expect(await faultsOn(cy)).toEqual([]);
    await cy.act("Approve");
    await cy.sees("Approved for task");
    await ada.until(task.id, "COMPLETED");
    expect(paid()).toEqual([5000]);
  });

  test("a task links to its own approval, whose dialog survives a double tap and says what changed", async () => {
    const { skills, paid } = refunds();
    const server = await hostWithSignIn(skills);
    const ada = await server.as({ agent: "assistant", user: "ada" });
    const [, task] = [await ada.send("700"), await ada.send("150")];
    const page = await signIn(server, { ...PHONE, hasTouch: true, place: `tasks/${task.id}` });
    await page.getByRole("link", { name: "Review it" }).click();
    await page.getByRole("heading", { name: "Approval", exact: true }).waitFor();
    expect(page.url()).toContain(placeOf(task));
    expect(JSON.parse(await page.locator("pre").innerText()).cents).toBe(150);

    // The second tap lands on the dialog's own button, as soon as that exists.
    await page.button("Approve").evaluate(async (button) => {
      button.click();
      while (!document.querySelector("dialog[open]")) await new Promise(requestAnimationFrame);
      document.querySelector("dialog button[type=submit]").click();
    });
    const dialog = page.getByRole("dialog");
    await ada.send({ taskId: task.id, text: "actually, make it 50" });
    await dialog.getByText("The owner has just sent a message").waitFor();
    await page.button("Close", dialog).click();

    await page.button("Approve").click();
    await dialog.getByText("actually, make it 50").waitFor();
    const ops = await server.as({ agent: "ops", scopes: ["legate.approve"] });
    await ops.call("POST", `/_legate/${placeOf(task)}/deny`);
    await dialog.getByText("Someone else has decided it").waitFor();
    expect(await page.button("Approve", dialog).count()).toBe(0);
    expect(paid()).toEqual([]);
  });

  test("a user without legate.confirm is told why they cannot decide their own task", async () => {
    const server = await hostWithSignIn(refunds().skills);
    server.config.console.oidc.roles = { approvers: ["legate.approve"] };
    server.config.listen = new URL(server.url).host;
    await server.restart();
    const task = await (await server.as({ agent: "assistant", user: "ada" })).send("150");
    const page = await signIn(server, {
      place: "approvals",
      claims: { sub: "ada", org: "acme", groups: ["approvers"] },
    });
    for (const place of ["approvals", placeOf(task)]) {
      await page.go(place);
      await page.sees(/You cannot decide this request.*legate\.confirm/);
      expect(await page.locator("main").getByRole("button").count()).toBe(0);
    }
  });
});
