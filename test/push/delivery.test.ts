import { setTimeout as sleep } from "node:timers/promises";
import { skill } from "legate";
import sql from "sql-template-tag";
import { describe, expect, onTestFinished, test } from "vitest";
import { parseConfig } from "../../src/config/index.js";
import { openDeployment } from "../../src/deployment/deployment.js";
import { verifyRequest } from "../../src/keys/request-signature.js";
import { afterFailure } from "../../src/push/retry.js";
import { loopback } from "../support/loopback.js";
import { configs, ECHOED, eventually, hooked, pushing, sink } from "../support/push.js";
import { collect } from "../support/rest.js";
import { latch } from "../support/server.js";
import { STORES } from "../support/stores.js";

async function openDatabase(server) {
  const { database, close } = await openDeployment(parseConfig(server.config), { serving: false });
  onTestFinished(close);
  return database;
}

const untilIdle = (database) =>
  eventually(async () => expect(await database.read(sql`SELECT due_at FROM webhooks`)).toEqual([{ due_at: null }]));

const ADMIN = { agent: "operator", scopes: ["legate.admin"] };

const deadLetter = (operator) =>
  eventually(async () => {
    const { deadLetters } = await operator.call("GET", "/_legate/dead-letters");
    expect(deadLetters).toHaveLength(1);
    return deadLetters[0];
  });

describe.each(STORES)("deliveries on %s", (kind) => {
  test("are the Task and then the stream's events, signed, with the configuration's credentials", async () => {
    const { receiver, server, caller, send } = await pushing({ kind });
    const url = `${receiver.url}/a b/é?c=d e#f`;
    const { id } = await send("echo", { url, token: "t", authentication: { scheme: "Bearer", credentials: "c" } });
    await receiver.got(ECHOED);
    const streamed = (await collect(caller.subscribe(id, 1))).map(({ id, ...event }) => event);
    expect(receiver.taken.map(({ event }) => event)).toEqual(streamed);

    const keys = await caller.call("GET", "/.well-known/jwks.json");
    for (const [index, { id, path, headers, body }] of receiver.taken.entries()) {
      expect(id).toBe(`${receiver.taken[0].id.split(".")[0]}.${index + 1}`);
      expect(headers).toMatchObject({
        authorization: "Bearer c",
        "a2a-notification-token": "t",
        "x-a2a-notification-token": "t",
        "content-type": "application/a2a+json",
        "signature-agent": `"${server.url}"`,
      });
      const request = { method: "POST", url: receiver.url + path, headers, body };
      await verifyRequest(request, keys);
      const renumbered = { ...request, headers: { ...headers, "legate-delivery": "other.9" } };
      await expect(verifyRequest(renumbered, keys)).rejects.toThrow("does not match");
    }
  });

  test("begin with the task as it stands when the configuration comes later, also on a finished task", async () => {
    const { receiver, server, caller } = await pushing({ kind });
    const { id } = await caller.send({ skill: "ask" });
    await caller.call("POST", configs(id), { url: receiver.url });
    await receiver.got(["task"]);
    expect(receiver.taken[0].event.task.status.state).toBe("TASK_STATE_INPUT_REQUIRED");
    await untilIdle(await openDatabase(server));
    await caller.send({ taskId: id, text: "Ada" });
    await eventually(() => expect(receiver.words().slice(-2)).toEqual(["Ada", "COMPLETED"]));

    await caller.call("POST", configs(id), { url: `${receiver.url}/late` });
    await eventually(() => expect(receiver.taken.at(-1).path).toBe("/late"));
    expect(receiver.taken.at(-1).event.task.artifacts[0].parts[0].text).toBe("Ada");
  });

  test("are retried under one id, and a later event never overtakes", async () => {
    let count = 0;
    const { receiver, send } = await pushing({ kind, answer: () => (++count % 3 === 0 ? 200 : 500) });
    await send();
    await receiver.got(ECHOED);
    expect(receiver.attempts.map(({ id }) => id)).toEqual(receiver.taken.flatMap(({ id }) => [id, id, id]));
  });

  test("go on at once, with nothing lost, when refused credentials are replaced", async () => {
    const answer = ({ headers, id }) => (id.endsWith(".1") || headers["a2a-notification-token"] === "new" ? 200 : 401);
    const { receiver, caller, send } = await pushing({ kind, answer, push: { backoff: "1h", maxBackoff: "1h" } });
    const { id } = await send("echo", { id: "a", token: "old" });
    await eventually(() => expect(receiver.attempts).toHaveLength(2));
    await caller.call("POST", configs(id), { id: "a", url: receiver.url, token: "new" });
    await receiver.got(ECHOED);
  });

  test("stop with a deletion", async () => {
    const held = latch();
    const { receiver, caller, send } = await pushing({ kind, answer: () => held });
    const { id } = await send("echo", { id: "a" });
    await eventually(() => expect(receiver.attempts).toHaveLength(1));
    await caller.call("DELETE", configs(id, "/a"));
    held.open(200);
    await sleep(250);
    expect(receiver.attempts).toHaveLength(1);
  });

  test("become a dead letter, which only its tenant's operator sees and replays, in order", async () => {
    const answer = ({ id }) => (id.endsWith(".1") ? 200 : 503);
    const { receiver, server, caller, send } = await pushing({ kind, answer, push: { giveUpAfter: 100 } });
    const task = await send("echo", { id: "a" });
    const operator = await server.as(ADMIN);
    const letter = await deadLetter(operator);
    const problem = "The receiver answered 503";
    expect(letter).toMatchObject({ taskId: task.id, configId: "a", origin: receiver.url, event: 2, problem });

    const replay = (by) => by.call("POST", `/_legate/dead-letters/${letter.id}/replay`, {});
    const foreign = await server.as({ ...ADMIN, tenant: "other" });
    expect(await foreign.call("GET", "/_legate/dead-letters")).toEqual({ deadLetters: [], nextPageToken: "" });
    await expect(replay(foreign)).rejects.toMatchObject({ status: 404 });
    await expect(replay(caller)).rejects.toMatchObject({ status: 403 });
    receiver.answer = () => 200;
    await replay(operator);
    await receiver.got(ECHOED);
  });

  test("that an idle webhook had no room for are found in the outbox, which then empties", async () => {
    const held = latch();
    const answer = ({ path }) => (path === "/slow" ? held : 200);
    const { receiver, server, caller, send } = await pushing({ kind, answer, push: { concurrency: 1 } });
    const database = await openDatabase(server);
    const { id } = await send("ask");
    await untilIdle(database);
    await send("echo", { url: `${receiver.url}/slow` });
    await caller.send({ taskId: id, text: "Ada" });
    await sleep(250);
    expect(receiver.words()).not.toContain("Ada");
    held.open(200);
    await eventually(() => expect(receiver.words().slice(-2)).toEqual(["Ada", "COMPLETED"]));
    await eventually(async () => expect(await database.read(sql`SELECT * FROM outbox`)).toEqual([]));
  });

  test("to a slow receiver delay no other, and those that found no room follow", async () => {
    const held = latch();
    const quick = await sink();
    const { receiver, send } = await pushing({ kind, answer: () => held, others: [quick], push: { concurrency: 2 } });
    for (let task = 0; task < 6; task++) await send();
    await send("echo", { url: quick.url });
    await quick.got(ECHOED);
    expect(receiver.attempts).toHaveLength(2);
    held.open(200);
    await eventually(() => expect(receiver.taken).toHaveLength(6 * ECHOED.length));
  });
});

test.each([
  ["its credential is revoked", { kind: "credential", credential: "token-1" }],
  ["its owner is blocked", { kind: "caller", agent: "caller" }],
])("a webhook gets nothing more once %s", async (_when, control) => {
  const held = latch();
  const { receiver, server } = await pushing({ answer: () => held });
  await (await server.as({ jti: "token-1" })).send({ skill: "echo" }, hooked({ url: receiver.url }));
  await eventually(() => expect(receiver.attempts).toHaveLength(1));
  const operator = await server.as(ADMIN);
  await operator.call("POST", "/_legate/controls", control);
  held.open(200);
  expect((await deadLetter(operator)).problem).toContain("revoked");
  expect(receiver.attempts).toHaveLength(1);
});

test("Retry-After is waited for, and a redirect is not followed", async () => {
  const answers = [
    [307, { location: "/elsewhere" }],
    [429, { "retry-after": "1" }],
  ];
  const { receiver, send } = await pushing({ answer: () => answers.shift() ?? 200 });
  await send();
  await receiver.got(ECHOED);
  expect(receiver.attempts[2].at - receiver.attempts[1].at).toBeGreaterThan(950);
  expect(receiver.attempts.filter(({ path }) => path !== "/")).toEqual([]);
});

test("an origin's rate is shared by all its webhooks", async () => {
  const { receiver, send } = await pushing({ push: { listedRate: 20 } });
  const began = Date.now();
  await Promise.all([send(), send(), send()]);
  await eventually(() => expect(receiver.taken).toHaveLength(12));
  // Three may go at once, and the other nine 50 ms apart.
  expect(receiver.taken.at(-1).at - began).toBeGreaterThan(420);
});

test("a stored file's link is made for each attempt, and works", async () => {
  const file = skill({ description: "File", effect: "read", run: () => new File([Buffer.alloc(2 ** 21)], "zeros") });
  let refusals = 1;
  const answer = ({ event }) => (event.artifactUpdate && refusals-- > 0 ? 500 : 200);
  const { receiver, caller, send } = await pushing({ agent: { file }, answer });
  await send("file");
  await eventually(() => expect(receiver.words()).toContain("COMPLETED"));
  const [first, second] = receiver.attempts.flatMap(({ event }) => event.artifactUpdate?.artifact.parts ?? []);
  expect(second.url).not.toBe(first.url);
  expect((await (await caller.request("GET", second.url)).arrayBuffer()).byteLength).toBe(2 ** 21);
});

test("by default the wait doubles from one second, with jitter, to a ceiling, and ends after a day", () => {
  const { push } = parseConfig();
  const after = (failures, now = 0) => afterFailure({ failures, failing_since: 0 }, { problem: "" }, now, push);
  for (const [failures, least] of Object.entries({ 0: 1000, 1: 2000, 5: 32_000, 2000: 600_000 })) {
    const waits = Array.from({ length: 20 }, () => after(Number(failures)).due_at);
    expect(waits.filter((wait) => wait < least || wait > least * 1.5)).toEqual([]);
    expect(new Set(waits).size).toBeGreaterThan(1);
  }
  expect(after(200, 86_400_000)).toMatchObject({ due_at: null, dead_at: 86_400_000 });
});

test("webhooks that are made together keep to their origin's concurrency", async () => {
  let [open, most] = [0, 0];
  const answer = async () => {
    most = Math.max(most, ++open);
    await sleep(2);
    open--;
    return 200;
  };
  const { receiver, send } = await pushing({ answer, push: { concurrency: 2 } });
  await Promise.all(Array.from({ length: 20 }, () => send()));
  await eventually(() => expect(receiver.taken).toHaveLength(20 * ECHOED.length));
  expect(most).toBeLessThanOrEqual(2);
});

test.each([
  ["large", (response) => response.end(Buffer.alloc(2 ** 21))],
  ["cut off", (response) => response.write("Thanks", () => response.socket.end())],
])("a 2xx acknowledges a delivery though its body is %s", async (_, answer) => {
  const numbers = [];
  const wordy = await loopback((request, response) => {
    numbers.push(request.headers["legate-delivery"].split(".")[1]);
    request.resume().on("end", () => answer(response));
  });
  await (await pushing({ others: [wordy] })).send("echo", { url: wordy.url });
  await eventually(() => expect(numbers).toEqual(["1", "2", "3", "4"]));
});
