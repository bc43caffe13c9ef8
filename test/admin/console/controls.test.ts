import { skill } from "legate";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { executablePath, faultsOn, PHONE, useBrowser } from "../../support/browser.js";
import { copyTask, hostWithSignIn } from "../../support/console.js";
import { loopback } from "../../support/loopback.js";
import { restCaller } from "../../support/rest.js";

const echo = skill({ description: "Echoes", effect: "read", run: (text) => text });

describe.skipIf(!executablePath && !process.env.CI)("the console's lists and controls", { timeout: 90_000 }, () => {
  const { signIn } = useBrowser();

  async function operate(place, keys = {}, options = {}, skills: object = { echo }) {
    const server = await hostWithSignIn(skills, { registry: { operators: ["acme"] }, ...keys });
    const { call } = await server.as({ agent: "ops", scopes: ["legate.admin"] });
    const page = await signIn(server, { place, ...options });
    await page.clock.install();
    const dialog = page.getByRole("dialog");
    return {
      server,
      page,
      dialog,
      api: (method, path, body?) => call(method, `/_legate/${path}`, body),
      /** Waits for text, and skips the page's waits between refreshes meanwhile. */
      soonSees: (text) =>
        vi.waitFor(async () => {
          const found = page.getByText(text).first();
          await found
            .waitFor({ timeout: 400 })
            .catch((error) => page.clock.fastForward(5000).then(() => Promise.reject(error)));
        }, 30_000),
      /** Opens a dialog, fills in a field, and goes on to its preview. */
      async preview(name, label, value) {
        await page.button(name).click();
        await dialog.getByLabel(label).fill(value);
        await page.button("Continue", dialog).click();
      },
    };
  }

  test("a list stays live after Show older, Back returns to its place, and it says when it is not live", async () => {
    const { server, page, soonSees } = await operate("controls");
    const caller = await server.as();
    await copyTask(server, (await caller.send()).id, { count: 70, from: Date.now() - 60_000 });
    await page.go("tasks");
    await page.button("Show older").click();
    const row = page.locator("tbody tr").nth(65);
    await row.waitFor();
    await soonSees((await caller.send()).id.slice(-8));

    await row.getByRole("link").click();
    await page.sees("Timeline");
    await page.goBack();
    await row.waitFor();
    await vi.waitFor(async () => expect(await page.evaluate("scrollY")).toBeGreaterThan(1000), 5000);
    await server.close();
    await soonSees("Not live");
  });

  test("the approvals stay live after Show more", async () => {
    const wipe = skill({ description: "Wipes", effect: "destructive", run: () => "Wiped" });
    const { server, page, soonSees } = await operate("controls", {}, {}, { wipe });
    const caller = await server.as();
    await Promise.all(Array.from({ length: 101 }, () => caller.send()));
    await page.go("approvals");
    await page.button("Show more").click();
    await page.button("Deny").nth(100).waitFor();
    await soonSees((await caller.send()).id.slice(-8));
  });

  test("a control says what it will do before it is confirmed, and the audit log names its target", async () => {
    const { server, page, dialog, api, preview } = await operate("controls");
    const { key } = await api("POST", "keys", { agent: "intern" });
    await preview("Block a caller", /^Agent/, "Intern");
    await page.sees('but it has seen the agent "intern"');
    await dialog.getByLabel(/^Agent/).fill("");
    await dialog.getByLabel(/^User/).fill("olga");
    await page.button("Continue", dialog).click();
    await page.sees(/lock you out.*legate gate lift/);
    expect(await faultsOn(page)).toEqual([]);
    await page.button("Go back").click();

    await page.act("Revoke a credential", { Credential: key });
    await page.sees(/API key \w{8} of intern/);
    expect(await page.content()).not.toContain(key);
    await expect(restCaller(() => server.url, key).send()).rejects.toMatchObject({ status: 401 });

    await page.go("audit");
    await page.getByLabel("Done to").fill("inter");
    await page.getByLabel("Done by").fill("olga");
    await vi.waitFor(async () => {
      expect(await page.locator("tbody tr").allInnerTexts()).toEqual([
        expect.stringMatching(/control.add.*olga.*intern/s),
      ]);
    }, 10_000);
    await page.getByLabel("To", { exact: true }).fill("2020-01-01");
    await page.sees("No record matches");
  });

  test("a dialog ignores a double tap, and stays to say that its row has gone", async () => {
    const { page, dialog, api, soonSees } = await operate("controls", {}, PHONE);
    const { id } = await api("POST", "controls", { kind: "skill", skill: "echo" });
    await soonSees("Skill off");
    await page.button("Lift").evaluate(async (button) => {
      button.click();
      await new Promise((resolve) => setTimeout(resolve));
      document.querySelector("dialog [type=submit]").click();
    });
    await page.button("Lift", dialog).click({ trial: true });
    expect((await api("GET", "controls")).controls).toHaveLength(1);
    await api("DELETE", `controls/${id}`);
    await soonSees("Someone else has lifted this control");
    expect(await dialog.getByRole("button").allInnerTexts()).toEqual(["Close"]);
  });

  test("an expired key far down the page is replaced by one that works, shown in view with its name", async () => {
    const { server, page, dialog, api } = await operate(
      "controls",
      {},
      { permissions: ["clipboard-read", "clipboard-write"] },
    );
    await Promise.all(Array.from({ length: 30 }, (_, n) => api("POST", "keys", { agent: `agent-${n}` })));
    await api("POST", "keys", { agent: "billing", expiresIn: 1 });
    await page.go("keys");
    await page.button("Rotate", page.getByRole("row", { name: "billing" })).click();
    await page.button("Continue", dialog).click();
    await page.button("Rotate", dialog).click();
    await dialog.getByText(/of billing. Copy this key now/).waitFor();
    await page.button("Copy", dialog).click();
    await page.sees("Copied.");
    const key = await page.evaluate("navigator.clipboard.readText()");
    await restCaller(() => server.url, key).send();
    await page.button("Close", dialog).click();

    await page.button("Revoke", page.getByRole("row", { name: "billing" }).first()).click();
    await page.button("Continue", dialog).click();
    await page.sees("The caller keeps access");
  });

  test("Decisions shows a 401, and can list what monitor mode let through", async () => {
    const rules = [{ name: "watch", when: "true", verdict: "deny", mode: "monitor", reason: "Only watching" }];
    const { server, page, soonSees } = await operate("decisions", { policy: { rules } });
    await expect(restCaller(() => server.url, "wrong").send()).rejects.toMatchObject({ status: 401 });
    await (await server.as()).send();
    await soonSees("Not authenticated");
    await page.getByLabel("Decisions to show").selectOption("monitored");
    await page.sees("Only watching");
    expect(await page.getByText("Not authenticated").count()).toBe(0);
  });

  test("a peer's card shows when it changes, changes again under an open dialog, and goes down", async () => {
    const peer = { endpoint: "/rpc", up: true };
    const { url } = await loopback((_, response) => {
      const supportedInterfaces = [{ url: url + peer.endpoint, protocolBinding: "JSONRPC", protocolVersion: "1.0" }];
      const modes = { defaultInputModes: ["text/plain"], defaultOutputModes: ["text/plain"] };
      const card = { name: "Shipping", description: "Ships", version: "1.0.0", capabilities: {}, skills: [], ...modes };
      response.writeHead(peer.up ? 200 : 404, { "content-type": "application/json" });
      response.end(JSON.stringify({ ...card, supportedInterfaces }));
    });
    const { page, dialog, soonSees } = await operate("peers", {
      peers: { shipping: { url, effect: "read", unsigned: true } },
    });
    const now = Date.now;
    const clock = vi.spyOn(Date, "now");
    onTestFinished(() => clock.mockRestore());
    let skipped = 0;
    /** Changes the peer, and moves the server's clock on to its next check. */
    function change(fields) {
      Object.assign(peer, fields);
      skipped += 5000;
      clock.mockImplementation(() => now() + skipped);
    }
    await page.sees("Active");
    change({ endpoint: "/moved" });
    await soonSees("Quarantined");
    await page.button("Accept change").click();
    change({ endpoint: "/again" });
    await soonSees("The card has changed again");
    await page.button("Close", dialog).click();
    await page.sees(`${url}/again`);
    await page.act("Accept change");
    await page.sees("Active");
    change({ up: false });
    await soonSees("Unavailable");
  });

  test("120 dead letters are replayed with one dialog, which shows the result", async () => {
    const receiver = { up: false, tasks: new Set() };
    const { url } = await loopback((request, response) => {
      if (receiver.up) receiver.tasks.add(request.url);
      response.writeHead(receiver.up ? 200 : 500).end();
    });
    const { server, page, api } = await operate("controls", {
      push: { backoff: 1, giveUpAfter: 1 },
      egress: { allow: [url] },
    });
    const caller = await server.as();
    const send = (_, n) => caller.send({}, { configuration: { taskPushNotificationConfig: { url: `${url}/${n}` } } });
    await Promise.all(Array.from({ length: 120 }, send));
    await vi.waitFor(async () => {
      const { nextPageToken } = await api("GET", "dead-letters");
      expect(
        (await api("GET", `dead-letters?pageToken=${nextPageToken}`)).deadLetters.length + (nextPageToken ? 100 : 0),
      ).toBe(120);
    }, 30_000);
    receiver.up = true;
    await page.go("webhooks");
    for (const row of [1, 2]) await page.getByRole("checkbox").nth(row).check();
    expect(await page.act("Replay selected")).toBe("Restarted the delivery of 2 dead letters.");
    expect(await page.act("Replay all")).toBe("Restarted the delivery of 118 dead letters.");
    await page.sees("No dead letters");
    await vi.waitFor(() => expect(receiver.tasks.size).toBe(120), 15_000);
  });
});
