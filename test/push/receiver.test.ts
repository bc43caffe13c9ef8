import { expect, test, vi } from "vitest";
import { webhookReceiver } from "../../src/client/index.js";
import { signRequest } from "../../src/keys/request-signature.js";
import { generateSigningJwk, importSigningKey } from "../../src/keys/signing-key.js";
import { loopback } from "../support/loopback.js";
import { configs, eventually, hooked, pushing } from "../support/push.js";
import { collect } from "../support/rest.js";

const url = "https://hook.test/in";
const newKey = async () => importSigningKey(await generateSigningJwk());
const [key, otherKey] = [await newKey(), await newKey()];
const eventOf = (taskId) => ({ statusUpdate: { taskId, contextId: "c", status: { state: "TASK_STATE_WORKING" } } });
const receiving = (options = {}) => webhookReceiver({ url, keys: { keys: [key.publicJwk] }, ...options });

async function delivery({ token }, number, { taskId = "t", signer = key, to = url, cover = ["legate-delivery"] } = {}) {
  const body = JSON.stringify(eventOf(taskId));
  const headers = { "a2a-notification-token": token, "legate-delivery": `serial.${number}` };
  const signature = await signRequest({ method: "POST", url: to, headers, body }, signer, { cover });
  return { headers: { ...headers, ...signature }, body };
}

test("an event is handed over once, also when its copies arrive together or after a restart", async () => {
  const store = new Map();
  const receiver = receiving({ store });
  const webhook = await receiver.create();
  const request = await delivery(webhook, 1);
  const copies = [request, new Request(url, { method: "POST", ...request })];
  const receipts = await Promise.all(copies.map((copy) => receiver.receive(copy)));
  expect(receipts.map(({ status }) => status)).toEqual([200, 200]);
  expect(receipts.flatMap(({ event }) => event ?? [])).toEqual([eventOf("t")]);
  expect(await receiving({ store }).receive(request)).toEqual({ status: 200, body: "" });
  expect(JSON.stringify([...store.values()])).not.toContain(webhook.token.split(".")[1]);
});

test("an event whose handler failed is handed over again", async () => {
  const receiver = receiving();
  const request = await delivery(await receiver.create(), 1);
  const handle = vi.fn().mockRejectedValueOnce(new Error("Busy"));
  await expect(receiver.receive(request, handle)).rejects.toThrow("Busy");
  for (const _twice of [1, 2]) await receiver.receive(request, handle);
  expect(handle).toHaveBeenCalledTimes(2);
});

test("a wrong token, signer, URL, body or task is turned away", async () => {
  const receiver = receiving({ maxBytes: 1000 });
  const webhook = await receiver.create({ taskId: "t" });
  const good = await delivery(webhook, 1);
  const handle = vi.fn();
  for (const [status, request] of [
    [401, await delivery({ token: `${webhook.id}.${"0".repeat(64)}` }, 1)],
    [401, await delivery(webhook, 1, { signer: otherKey })],
    [401, await delivery(webhook, 1, { to: `${url}/other` })],
    [401, await delivery(webhook, 1, { cover: [] })],
    [401, { ...good, body: good.body.replace("WORKING", "FAILED") }],
    [401, { ...good, headers: { "a2a-notification-token": webhook.token } }],
    [413, { ...good, body: " ".repeat(1001) }],
    [403, await delivery(webhook, 1, { taskId: "other" })],
  ]) {
    expect((await receiver.receive(request, handle)).status).toBe(status);
  }
  expect(handle).not.toHaveBeenCalled();
  await expect(receiver.receive({ ...good, body: JSON.parse(good.body) })).rejects.toThrow("raw bytes");
});

test("a delivery may have exactly maxBytes, as bytes or as a Request", async () => {
  const size = JSON.stringify(eventOf("t")).length;
  const receiver = receiving({ maxBytes: size });
  const good = await delivery(await receiver.create(), 1);
  for (const form of [(request) => request, (request) => new Request(url, { method: "POST", ...request })]) {
    const statusAt = async (length) =>
      (await receiver.receive(form({ ...good, body: good.body.padEnd(length) }))).status;
    expect([await statusAt(size), await statusAt(size + 1), await statusAt(2 ** 22)]).toEqual([200, 413, 413]);
  }
});

test("each webhook has a token of its own, which is no good for another", async () => {
  const receiver = receiving();
  const [first, second] = [await receiver.create({ taskId: "t" }), await receiver.create({ taskId: "u" })];
  const statusOf = async (token) => (await receiver.receive(await delivery({ token }, 1, { taskId: "u" }))).status;
  const borrowed = first.token.replace(first.id, second.id);
  expect([await statusOf(first.token), await statusOf(borrowed), await statusOf(second.token)]).toEqual([
    403, 401, 200,
  ]);
});

test("a webhook keeps to its first task, and an old token counts until the new one is used", async () => {
  const receiver = receiving();
  const statusOf = async (...args) => (await receiver.receive(await delivery(...args))).status;
  const old = await receiver.create();
  const rotated = await receiver.rotate(old.id);
  expect([await statusOf(old, 1), await statusOf(rotated, 2), await statusOf(old, 3)]).toEqual([200, 200, 401]);
  expect(await statusOf(rotated, 3, { taskId: "other" })).toBe(403);
  await receiver.receive(await delivery(rotated, 3), ({ webhookId }) => receiver.forget(webhookId));
  expect(await statusOf(rotated, 4)).toBe(401);
});

test("a token is replaced on schedule, and a replacement that fails loses no event", async () => {
  const { url } = await loopback(async (request, response) => {
    const { status, event } = await receiver.receive({ headers: request.headers, body: request });
    if (event) tokens.push(request.headers["a2a-notification-token"]);
    response.writeHead(status).end();
  });
  const { caller } = await pushing({ others: [{ url }] });
  const register = vi.fn((taskId, webhook) => caller.call("POST", configs(taskId), webhook));
  const [tokens, store, keys] = [[], new Map(), await caller.call("GET", "/.well-known/jwks.json")];
  const receiver = receiving({ url, keys, store, rotation: { every: 60_000, register } });
  const webhook = await receiver.create();
  const age = () => store.set(webhook.id, { ...store.get(webhook.id), issuedAt: Date.now() - 60_000 });

  age();
  register.mockRejectedValueOnce(new Error("Down"));
  const { id: taskId } = await caller.send({ skill: "ask" }, hooked(webhook));
  await eventually(() => expect(tokens).toEqual(Array(3).fill(webhook.token)));
  expect(register).toHaveBeenCalledOnce();

  age();
  await caller.send({ taskId, text: "Ada" });
  const events = await collect(caller.subscribe(taskId, 1));
  await eventually(() => expect(tokens).toHaveLength(events.length));
  expect([register.mock.calls.length, tokens.at(-1)]).toEqual([2, register.mock.lastCall[1].token]);
  expect((await receiver.receive(await delivery(webhook, 99))).body).toContain("token is not one");
});

test("fetched keys are kept, and fetched again after the agent rotates its key", async () => {
  let published = key;
  const agent = await loopback((_request, response) => response.end(JSON.stringify({ keys: [published.publicJwk] })));
  const receiver = receiving({ keys: agent.url });
  const webhook = await receiver.create();
  for (const number of [1, 2]) expect((await receiver.receive(await delivery(webhook, number))).status).toBe(200);
  expect(agent.seen.requests).toBe(1);
  published = otherKey;
  const request = await delivery(webhook, 3, { signer: otherKey });
  await vi.waitFor(async () => expect((await receiver.receive(request)).status).toBe(200), 5000);
});
