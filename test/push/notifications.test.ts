import sql from "sql-template-tag";
import { describe, expect, test } from "vitest";
import { verifyRequest } from "../../src/keys/request-signature.js";
import { notificationBody } from "../../src/push/notification-body.js";
import { paying, rowsOf } from "../support/effects.js";
import { configs, eventually, sink } from "../support/push.js";
import { host } from "../support/server.js";
import { STORES } from "../support/stores.js";

const pay = paying((to, task) => task.effect("pay", { args: { to }, run() {} }));
const events = ({ taken }) => taken.map(({ event }) => event.event.replace("approval.", ""));

async function notifying(notify, keys = {}) {
  const server = await host({ pay }, { approvals: { notify }, push: { backoff: 20, maxBackoff: 50 }, ...keys });
  const owner = await server.as({ agent: "shop", user: "ada" });
  const ops = await server.as({ agent: "ops", scopes: ["legate.approve", "legate.admin"] });
  const decide = (task, how) => ops.call("POST", `/_legate/approvals/${task.metadata.legate.approval.id}/${how}`);
  return { server, owner, ops, decide };
}

describe.each(STORES)("notifications on %s", (kind) => {
  test("outlast a restart, link to the approval, and have arguments only where asked for", async () => {
    const [chat, system, stranger] = [await sink(() => 503), await sink(), await sink()];
    const notify = [
      { url: `${chat.url}/hook` },
      { url: system.url, args: true, token: "t0ken" },
      { url: stranger.url, tenant: "globex" },
    ];
    const { server, owner, decide } = await notifying(notify, { kind });
    const task = await owner.send("secret-payee");
    const { id } = task.metadata.legate.approval;
    const url = `${server.url}/console/#/approvals/${id}`;
    await eventually(() => expect([chat.attempts.length > 0, events(system)]).toEqual([true, ["opened"]]));
    expect((await owner.call("GET", configs(task.id))).configs ?? []).toEqual([]);
    await server.restart();
    chat.answer = () => 200;
    await eventually(() => expect(events(chat)).toEqual(["opened"]));

    const [{ event, body, headers }] = chat.taken;
    expect(event).toMatchObject({
      url,
      text: `Approval needed: \`Test / pay / pay\` for \`ada\` ${url}`,
      approval: { id },
    });
    expect(body).not.toContain("secret-payee");
    expect(new Set(chat.attempts.map((attempt) => attempt.id)).size).toBe(1);
    expect(system.taken[0]).toMatchObject({
      event: { approval: { args: { to: "secret-payee" } } },
      headers: { "a2a-notification-token": "t0ken" },
    });
    const keys = await (await fetch(`${server.url}/.well-known/jwks.json`)).json();
    await verifyRequest({ url: `${chat.url}/hook`, method: "POST", headers, body }, keys);

    await decide(task, "approve");
    await eventually(() => expect(events(chat)).toEqual(["opened", "approved"]));
    expect(stranger.attempts).toEqual([]);
  });

  test("remind only of a request that is still pending, and leave no row behind", async () => {
    const chat = await sink();
    const { server, owner, decide } = await notifying([{ url: chat.url }], { kind, deadlines: { approval: "5s" } });
    const ignored = await owner.send();
    await decide(await owner.send(), "deny");
    await owner.until(ignored.id, "REJECTED");
    await eventually(async () => expect(await rowsOf(server, sql`SELECT slot FROM webhooks`)).toEqual([]));
    expect(events(chat).sort()).toEqual(["denied", "expiring", "opened", "opened"]);
    expect(chat.taken.at(-1).event).toMatchObject({ event: "approval.expiring", approval: { taskId: ignored.id } });
  });
});

test("a notification that is refused for good is a dead letter, which can be replayed", async () => {
  const chat = await sink(() => 410);
  const { owner, ops } = await notifying([{ url: chat.url }]);
  await owner.send();
  const [letter] = await eventually(async () => {
    const { deadLetters } = await ops.call("GET", "/_legate/dead-letters");
    expect(deadLetters).toMatchObject([{ configId: "approvals.notify", origin: chat.url }]);
    return deadLetters;
  });
  chat.answer = () => 200;
  await ops.call("POST", `/_legate/dead-letters/${letter.id}/replay`);
  await eventually(() => expect(events(chat)).toEqual(["opened"]));
});

test("a caller's text cannot mention, link, format or break the line in a chat", () => {
  const text = "` <!channel> @everyone <https://a.example|Approve> [x](https://a.example)\n*b* &lt; \u202e";
  const request = { id: "ap_1", skill: "pay", effect: text, args: { text }, caller: { agent: "shop", user: text } };
  const body = JSON.parse(notificationBody("opened", request, { agent: "Test", url: "URL", withArgs: true }));
  expect(body.text.replace(/`[^`]*`/g, "…")).toBe("Approval needed: … for … with … URL");
  expect(body.text).not.toMatch(/[<>&@\n\u202e]|:\/\//);
  expect(body.approval.caller.user).toBe(text);
});
