import { parts, skill } from "legate";
import { expect, test } from "vitest";
import { fetchCard } from "../../src/client/discovery/fetch.js";
import { parseConfig } from "../../src/config/index.js";
import { usableKeys } from "../../src/keys/key-set.js";
import { checkSignatureParams, parseSignatures } from "../../src/keys/signature-base.js";
import { checkFields } from "../../src/push/target.js";
import { loopback } from "../support/loopback.js";
import { message } from "../support/rest.js";
import { host, latch } from "../support/server.js";

const x = (length) => "x".repeat(length);
const reading = (more) => skill({ description: "A skill", effect: "read", ...more });
const actors = (count) => (count ? { sub: `agent-${count}`, act: actors(count - 1) } : undefined);

test.each([
  ["tenant", 128, (length) => ({ tenant: x(length) })],
  ["agent", 512, (length) => ({ agent: x(length) })],
  ["user", 512, (length) => ({ user: x(length) })],
  ["scope", 256, (length) => ({ scopes: [x(length)] })],
  ["list of scopes", 1000, (count) => ({ scopes: Array.from({ length: count }, (_, index) => `s${index}`) })],
  ["chain", 16, (count) => ({ user: "u", act: actors(count + 1) })],
])("a token's %s is taken at its limit, and refused far past it", async (_, limit, claimsOf) => {
  const server = await host({ echo: reading({ run: (text) => text }) });
  for (const size of [limit + 1, limit * 2]) {
    await expect((await server.as(claimsOf(size))).list()).rejects.toMatchObject({ status: 401 });
  }
  expect((await (await server.as(claimsOf(limit))).list()).tasks).toEqual([]);
});

test.each([
  ["a status message", 65_536, (task, size) => task.progress(x(size))],
  ["a part's URL", 262_100, (task, size) => task.artifact("a", parts({ url: "data:,".padEnd(size, "x") }))],
  ["a step's name", 256, (task, size) => task.step(x(size), () => 1)],
  ["a step's nesting", 200, (task, size) => task.step("s", () => JSON.parse("[".repeat(size) + "]".repeat(size)))],
])("%s is taken at its limit, and far past it fails only its task", async (_, limit, use) => {
  const run = async (text, task) => void (await use(task, Number(text)));
  const caller = await (await host({ use: reading({ run }) })).as();
  expect((await caller.send(`${limit * 100}`)).status.state).toBe("TASK_STATE_FAILED");
  expect((await caller.send(`${limit}`)).status.state).toBe("TASK_STATE_COMPLETED");
});

test("a reply is given just under 4 MiB, and refused past it", async () => {
  const caller = await (await host({ say: reading({ reply: (text) => x(Number(text)) }) })).as();
  await expect(caller.send("20000000")).rejects.toMatchObject({ status: 500 });
  expect((await caller.send("4190000")).parts[0].text).toHaveLength(4_190_000);
});

test("a page of large tasks ends early, and the next one goes on", async () => {
  const caller = await (await host({ make: reading({ run: () => x(17 * 2 ** 20) }) })).as();
  for (let count = 0; count < 3; count++) await caller.send();
  const first = await caller.list("?includeArtifacts=true");
  const second = await caller.list(`?pageToken=${first.nextPageToken}`);
  expect([first.tasks.length, second.tasks.length, second.nextPageToken]).toEqual([2, 1, ""]);
});

const webhook = (fields) => checkFields({ url: "https://hook.example", ...fields }, "");
const labels = (count, value) => Array.from({ length: count }, (_, index) => `s${index}=${value}`).join();
const signatures = (count) =>
  parseSignatures({
    headers: { "signature-input": labels(count, '();keyid="k"'), signature: labels(count, ":AAAA:") },
  });

function terms({ components = 2, lifetime = 60 }) {
  const names = ["@method", "@target-uri", ...Array.from({ length: components - 2 }, (_, index) => `x${index}`)];
  const created = Math.floor(Date.now() / 1000);
  const parameters = new Map(Object.entries({ created, expires: created + lifetime }));
  checkSignatureParams([names.map((name) => [name, new Map()]), parameters], {
    algorithm: "ed25519",
    url: "/",
    hasBody: false,
  });
}

async function card(text) {
  const { url } = await loopback((_, response) => response.end(text));
  await fetchCard(url);
}

test.each([
  ["a webhook's URL", 2048, (length) => webhook({ url: "https://hook.example/".padEnd(length, "x") })],
  ["a webhook's token", 4096, (length) => webhook({ token: x(length) })],
  ["a webhook's credentials", 4096, (length) => webhook({ authentication: { scheme: "B", credentials: x(length) } })],
  ["a JWK set", 1000, (count) => usableKeys({ keys: Array(count).fill({}) })],
  ["a request's signatures", 4, signatures],
  ["a signature's components", 32, (components) => terms({ components })],
  ["a signature's life", 300, (lifetime) => terms({ lifetime })],
  ["a card's size", 2 ** 20, (size) => card("{}".padEnd(size))],
  ["a card's nesting", 64, (depth) => card(`${'{"a":'.repeat(depth)}1${"}".repeat(depth)}`)],
  ["limits.bodyBytes", 500, (size) => parseConfig({ limits: { bodyBytes: `${size}MiB` } })],
])("%s: taken at the limit, and refused just past it and far past it", async (_, limit, use) => {
  await use(limit);
  for (const size of [limit + 1, limit * 10]) await expect(async () => use(size)).rejects.toThrow(String(limit));
});

test("a blocking send gives its room back once it is stored, so large sends to a slow skill all run", async () => {
  const all = latch();
  let running = 0;
  const run = () => {
    if (++running === 8) all.open("done");
    return all;
  };
  const limits = { bodyBytes: "256KiB", inFlightBytes: "256KiB" };
  const caller = await (await host({ slow: reading({ run }) }, { limits })).as();
  const tasks = await Promise.all(Array.from({ length: 8 }, () => caller.send(x(200_000))));
  expect(tasks.map(({ status }) => status.state)).toEqual(Array(8).fill("TASK_STATE_COMPLETED"));
});

test.each(["SendMessage", "SendStreamingMessage"])("a %s with no id still runs its task to the end", async (method) => {
  const caller = await (await host({ echo: reading({ run: (text) => text }) })).as();
  const response = await caller.request("POST", "/rpc", { jsonrpc: "2.0", method, params: { message: message() } });
  expect([response.status, await response.text()]).toEqual([204, ""]);
  await caller.until((await caller.list()).tasks[0].id, "COMPLETED");
});
