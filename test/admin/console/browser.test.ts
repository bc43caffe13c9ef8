import { skill } from "legate";
import { serve } from "legate/server";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { purchasing } from "../../../examples/purchase/agent.js";
import { startService } from "../../../examples/purchase/service.js";
import { shopAt } from "../../../examples/purchase/shop.js";
import { executablePath, faultsOn, PHONE, useBrowser } from "../../support/browser.js";
import { hostWithSignIn, OPERATOR } from "../../support/console.js";
import { loopback } from "../../support/loopback.js";
import { agentOf, host, latch } from "../../support/server.js";
import { newStore } from "../../support/stores.js";

const MARKUP = '<img src=x onerror="alert(1)"><b id=injected>';
const reading = (run, more = {}) => skill({ description: "Reads", effect: "read", run, ...more });

/** A peer whose card a test can change, and a receiver that takes no webhook. */
async function changingPeer() {
  const peer = { endpoint: "/rpc", schemes: {} };
  const { url } = await loopback((request, response) => {
    const card = {
      name: MARKUP,
      description: MARKUP,
      version: "1.0.0",
      capabilities: {},
      securitySchemes: peer.schemes,
      supportedInterfaces: [{ url: url + peer.endpoint, protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
      defaultInputModes: ["text/plain"],
      defaultOutputModes: ["text/plain"],
      skills: [{ id: MARKUP, name: MARKUP, description: MARKUP, tags: [MARKUP] }],
    };
    response
      .writeHead(request.method === "GET" ? 200 : 500, { "content-type": "application/json" })
      .end(JSON.stringify(card));
  });
  return Object.assign(peer, {
    url,
    config: { peers: { shipping: { url, effect: "read", unsigned: true } }, registry: { operators: ["acme"] } },
  });
}

async function purchase() {
  const shop = await startService();
  onTestFinished(shop.close);
  const server = await hostWithSignIn(purchasing(shopAt(shop.url)));
  const buyer = await server.as({ agent: "assistant", user: "ada", scopes: ["purchases.make"] });
  const { id } = await buyer.send({ data: { item: "keyboard", requisition: "REQ-1" } });
  await buyer.send({ taskId: id, data: { offer: "north" } });
  return { shop, server, buyer, id };
}

describe.skipIf(!executablePath && !process.env.CI)(
  "the console (needs chromium on the PATH)",
  { timeout: 90_000 },
  () => {
    const { open, signIn } = useBrowser();

    test("the printed link signs in once, under a path, and the playground streams a task", async () => {
      const config = { listen: "127.0.0.1:0", log: { level: "silent" }, ...(await newStore()) };
      const greet = reading(
        async ({ guest, times }, task) => {
          const word = await task.ask("word", "Which word?");
          await task.stream("greeting", async function* () {
            yield* Array(times).fill(`${word}, ${guest.name}! `);
          });
        },
        {
          scopes: ["greet"],
          input: z.object({ guest: z.object({ name: z.string() }), times: z.int(), loud: z.boolean().optional() }),
        },
      );
      const server = await serve([agentOf({ greet }, { name: "Front Desk" }), agentOf({ greet })], config);
      onTestFinished(() => server.close());
      const link = server.consoleLink();
      const page = await open(link);
      await page.sees("No tasks in this time");
      expect(page.url()).toBe(`${server.url}/agents/Front%20Desk/console/#/`);

      await page.keyboard.type("gp");
      await page.getByLabel("guest.name").fill("Ada");
      await page.getByLabel("times").fill("2");
      await page.keyboard.press("Enter");
      await page.getByLabel("Your answer").fill("Hello");
      await page.keyboard.press("Enter");
      await page.sees("Hello, Ada! Hello, Ada!");
      await page.sees("Completed");
      await page.getByText("Requests and events").click();
      await page.sees("POST /message:stream");
      await page.sees(/id: \d+ · artifactUpdate/);
      expect(await faultsOn(page)).toEqual([]);

      await page.act("Sign out");
      await page.sees("Sign in to Legate");
      await page.goto(link);
      await page.sees("This link has been used");
      expect(await faultsOn(page)).toEqual([]);
    });

    test("a user confirms their purchase on a phone, and another tenant sees none of it", async () => {
      const { shop, server, buyer, id } = await purchase();
      const stranger = await signIn(server, { place: "approvals", claims: { ...OPERATOR, org: "globex" } });
      await stranger.sees("Nothing is waiting for you");
      const nothing = {
        tasks: "No tasks yet",
        [`tasks/${id}`]: /not found|no such task/i,
        [`audit?task=${id}`]: "No record matches",
        overview: "No tasks in this time",
      };
      for (const [place, text] of Object.entries(nothing)) await stranger.go(place).then(() => stranger.sees(text));

      const page = await signIn(server, { ...PHONE, claims: { sub: "ada", org: "acme", groups: ["buyers"] } });
      expect(await page.getByRole("navigation").getByRole("link").allInnerTexts()).toEqual(["Approvals", "Playground"]);
      await page.sees("assistant");
      expect(JSON.parse(await page.locator("pre").innerText())).toEqual({
        requisition: "REQ-1",
        offer: "north",
        cents: 4900,
      });
      expect(shop.charges).toEqual([]);
      await page.act("Approve");
      await page.sees("charge-1");
      await page.act("Approve");
      await buyer.until(id, "COMPLETED");
      expect(shop.charges).toMatchObject([{ cents: 4900 }]);
    });

    test("an operator denies a request, with a reason that the caller sees", async () => {
      const { shop, server, buyer, id } = await purchase();
      const page = await signIn(server, { place: "approvals" });
      await page.act("Deny", { Reason: "Over budget" });
      await page.sees("Nothing is waiting for you");
      expect(JSON.stringify((await buyer.until(id, "REJECTED")).status)).toContain("Over budget");
      expect(shop.charges).toEqual([]);
    });

    test("the playground follows its task through an approval by the same user", async () => {
      const server = await hostWithSignIn({
        wipe: skill({ description: "Wipes", effect: "destructive", run: () => "Wiped" }),
      });
      const page = await signIn(server, { place: "playground" });
      await page.getByLabel("Message").fill("Everything");
      await page.button("Send").click();
      await page.sees("Auth required");
      const [tab] = await Promise.all([page.waitForEvent("popup"), page.evaluate('void open("#/approvals")')]);
      await page.button("Approve", tab).click();
      await page.button("Approve", tab.getByRole("dialog")).click();
      await page.sees("Wiped");
    });

    test("an operator watches a task and its delegation live, cancels it, and settles another", async () => {
      const go = latch();
      const fraud = await host({ score: reading(() => go.then(() => ({ risk: 0.1 }))) });
      const screen = reading(
        async (_, task) => {
          await task.delegate("screen", { peer: "fraud", input: "order", output: z.object({ risk: z.number() }) });
          await task.ask("next", "What next?");
        },
        { peers: ["fraud"] },
      );
      const wire = skill({ description: "Wires", effect: "write", run: () => Promise.reject(new Error("Lost")) });
      const peers = {
        fraud: { url: fraud.url, effect: "read", unsigned: true, auth: { bearer: (await fraud.as()).token } },
      };
      const server = await hostWithSignIn({ screen, wire }, { peers });
      const caller = await server.as();
      const page = await signIn(server, { place: "tasks" });
      await page.sees("No tasks yet");

      const { id } = await caller.start({ skill: "screen" });
      await page.getByRole("link", { name: id.slice(-8) }).click();
      await page.sees("Under way");
      go.open();
      await page.sees("Peer answered");
      await page.button("Show payloads").click();
      await page.sees("What next?");
      await page.act("Cancel task");
      await page.sees("An operator canceled the task");

      const lost = await caller.send({ skill: "wire" });
      await page.go("tasks?show=unknown");
      await page.getByRole("link", { name: lost.id.slice(-8) }).click();
      await page.act("Settle", { Finding: { value: "no" }, "How you know": "The bank has no such transfer" });
      await page.sees("Failed before effect");

      await server.close();
      await page.go("keys");
      await page.sees("The server cannot be reached");
    });

    test("an operator sees a peer's change side by side, and accepts it", async () => {
      const peer = await changingPeer();
      const server = await hostWithSignIn({ echo: reading((text) => text) }, peer.config);
      const page = await signIn(server, { place: "peers" });
      await page.sees("Active");
      peer.endpoint = "/moved";
      await page.act("Check now");
      await page.sees("Quarantined");
      expect([await page.locator("del").innerText(), await page.locator("ins").innerText()]).toEqual([
        expect.stringContaining(`${peer.url}/rpc`),
        expect.stringContaining(`${peer.url}/moved`),
      ]);
      await page.act("Accept change");
      await page.sees("Active");
      const { call } = await server.as({ scopes: ["legate.view"] });
      expect((await call("GET", "/_legate/peers/shipping")).card.supportedInterfaces[0].url).toBe(`${peer.url}/moved`);
    });

    test("on every page, wide and narrow, markup stays text and axe finds no serious fault", async () => {
      const peer = await changingPeer();
      const pay = skill({
        description: MARKUP,
        effect: "external_write",
        resumable: true,
        input: z.object({ [MARKUP]: z.string().describe(MARKUP) }),
        async run(input, task) {
          await task.step(`${MARKUP} step`, () => input);
          await task.progress(MARKUP);
          await task.artifact(`${MARKUP} artifact`, MARKUP);
          await task.effect(MARKUP, { args: input, run: () => 1 });
        },
      });
      const policy = { rules: [{ name: "watch", when: "true", verdict: "deny", mode: "monitor", reason: MARKUP }] };
      const push = { backoff: 1, giveUpAfter: 1 };
      const server = await hostWithSignIn({ pay }, { ...peer.config, policy, push, egress: { allow: [peer.url] } });
      const caller = await server.as({ agent: MARKUP, user: MARKUP });
      const admin = await server.as({ scopes: ["legate.admin"] });
      const configuration = { taskPushNotificationConfig: { url: peer.url } };
      const { id } = await caller.send(
        { contextId: MARKUP, data: { [MARKUP]: `${MARKUP} 1\u202e00\u200b\u{e0041}` } },
        { configuration },
      );
      await admin.call("GET", "/_legate/peers");
      peer.schemes = { [MARKUP]: { apiKeySecurityScheme: { location: "header", name: MARKUP } } };
      await admin.call("POST", "/_legate/peers/shipping/verify", {});
      await vi.waitFor(
        async () => expect((await admin.call("GET", "/_legate/dead-letters")).deadLetters).toHaveLength(1),
        10_000,
      );

      const page = await signIn(server, { place: "keys", claims: { ...OPERATOR, name: MARKUP } });
      expect(await page.act("Create key", { "Calling agent": MARKUP })).toContain(MARKUP);
      await page.go("controls");
      await page.act("Block a caller", { User: `${MARKUP}!` });
      await page.go("approvals");
      await page.sees("hidden or direction-changing");
      expect(await page.locator("pre").innerText()).toContain("1U+202E00U+200BU+E0041");

      const pages = {
        overview: "Not ended",
        webhooks: "answered 500",
        playground: MARKUP,
        tasks: MARKUP,
        [`tasks/${id}`]: MARKUP,
        approvals: MARKUP,
        decisions: MARKUP,
        peers: MARKUP,
        keys: MARKUP,
        controls: MARKUP,
        audit: MARKUP,
      };
      for (const [place, text] of Object.entries(pages)) {
        await page.go(place);
        await page.waitForFunction(`document.querySelector("nav [aria-current]").hash === "#/${place.split("/")[0]}"`);
        if (place.includes("/"))
          await page
            .button("Show payloads")
            .click()
            .then(() => page.sees("U+202E"));
        await page.getByRole("main").getByText(text).first().waitFor();
        expect(await page.locator("main img, #injected").count(), place).toBe(0);
        for (const [colorScheme, viewport] of [
          ["light", { width: 1280, height: 800 }],
          ["dark", PHONE.viewport],
        ]) {
          await page.emulateMedia({ colorScheme });
          await page.setViewportSize(viewport);
          expect(await faultsOn(page), `${place}, ${colorScheme}`).toEqual([]);
        }
      }
    });
  },
);
