import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { skill } from "legate";
import { mount } from "legate/server";
import { pino } from "pino";
import { beforeAll, describe, expect, test } from "vitest";
import { createFetchHandler } from "../../src/server/fetch-handler.js";
import { events, message } from "../support/rest.js";
import { agentOf, latch } from "../support/server.js";

const BASE = "https://app.example/a2a";
const MEBIBYTE = 1024 * 1024;

/** A body without an end, which counts the bytes that are taken from it. */
function endlessBody() {
  const source = { taken: 0 };
  const pull = (controller) => {
    source.taken += 65_536;
    controller.enqueue(new Uint8Array(65_536).fill(32));
  };
  return Object.assign(source, { body: new ReadableStream({ pull }) });
}

describe("mount's fetch", () => {
  const logs = [];
  const held = latch();
  let legate;
  beforeAll(async () => {
    const folder = mkdtempSync(join(tmpdir(), "legate-fetch-"));
    const echo = skill({
      description: "Echoes",
      effect: "read",
      async run(text) {
        if (text === "hold") await held;
        return text;
      },
    });
    legate = await mount(agentOf({ echo }), {
      store: `sqlite:${join(folder, "legate.db")}`,
      publicUrl: BASE,
      logger: pino({}, { write: (line) => logs.push(line) }),
      auth: { authenticate: ({ headers }) => headers.cookie && { agent: "web" } },
    });
    return () => legate.close().then(() => rmSync(folder, { recursive: true }));
  });

  const HEADERS = { "a2a-version": "1.0", "content-type": "application/json", cookie: "session=ada" };
  const request = (path, { headers, ...init }) =>
    new Request(BASE + path, { method: "POST", duplex: "half", headers: { ...HEADERS, ...headers }, ...init });
  const post = (path, init) => legate.fetch(request(path, init));
  const saying = (text) => ({ message: { ...message(), parts: [{ text }] } });

  test("serves REST, JSON-RPC and A2A 0.3", async () => {
    const rpc = (method, params) => JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
    const old = { message: { kind: "message", messageId: "old", role: "user", parts: [{ kind: "text", text: "c" }] } };
    const responses = [
      await post("/message:send", { body: JSON.stringify(saying("a")) }),
      await post("/rpc", { body: rpc("SendMessage", saying("b")) }),
      await post("/rpc", { body: rpc("message/send", old), headers: { "a2a-version": "0.3" } }),
    ];
    const [rest, current, earlier] = await Promise.all(responses.map((response) => response.json()));
    const tasks = [rest.task, current.result.task, earlier.result];
    expect(tasks.map(({ artifacts }) => artifacts[0].parts[0].text)).toEqual(["a", "b", "c"]);
  });

  test("carries a large body each way, compressed or not", async () => {
    const text = "é".repeat(MEBIBYTE);
    const plain = { body: JSON.stringify(saying(text)) };
    const compressed = { body: gzipSync(JSON.stringify(saying(text))), headers: { "content-encoding": "gzip" } };
    for (const init of [plain, compressed]) {
      const { task } = await (await post("/message:send", init)).json();
      expect(task.artifacts[0].parts[0].text === text).toBe(true);
    }
  });

  test.each([
    ["without credentials", { cookie: "" }, 401, MEBIBYTE],
    ["that declares too large a body", { "content-length": String(2 ** 32) }, 413, MEBIBYTE],
    ["whose body never ends", {}, 413, 64 * MEBIBYTE],
  ])("refuses a request %s, and stops reading it", async (_, headers, status, mostBytes) => {
    const source = endlessBody();
    const response = await post("/message:send", { body: source.body, headers });
    expect((await response.json()).error.code).toBe(status);
    await sleep(50);
    expect(source.taken).toBeLessThan(mostBytes);
  });

  test.each([
    ["breaks off", () => ({ body: new ReadableStream({ pull: (controller) => controller.error(new Error()) }) })],
    ["is shorter than declared", () => ({ body: "{}", headers: { "content-length": "10" } })],
    ["is longer than declared", () => ({ body: "{}  ", headers: { "content-length": "2" } })],
    ["was aborted already", () => ({ body: "{}", signal: AbortSignal.abort() })],
  ])("answers 400 to a request that %s", async (_, init) => {
    expect((await post("/message:send", init())).status).toBe(400);
  });

  test("keeps a task running after its stream is aborted", async () => {
    const leaving = new AbortController();
    const body = JSON.stringify(saying("hold"));
    const { value } = await events(await post("/message:stream", { body, signal: leaving.signal })).next();
    leaving.abort();
    held.open();
    const read = async () => (await legate.fetch(request(`/tasks/${value.task.id}`, { method: "GET" }))).json();
    await expect.poll(read).toMatchObject({ status: { state: "TASK_STATE_COMPLETED" } });
  });

  test("answers HEAD and a conditional GET without a body", async () => {
    const card = (init) => legate.fetch(new Request(`${BASE}/.well-known/agent-card.json`, init));
    const head = await card({ method: "HEAD" });
    const unchanged = await card({ headers: { "if-none-match": head.headers.get("etag") } });
    expect([head.status, head.body, unchanged.status, unchanged.body]).toEqual([200, null, 304, null]);
  });

  test("names a body that the app has read in the log", async () => {
    const used = request("/message:send", { body: "{}" });
    await used.json();
    expect((await legate.fetch(used)).status).toBe(500);
    expect(logs.join()).toContain("ahead of the app's body parser");
  });
});

describe("the connection in memory", () => {
  async function open(respond, init) {
    let served;
    const handler = createFetchHandler((_, outgoing) => {
      served = outgoing;
      respond(outgoing);
    });
    const response = await handler(new Request(BASE, init));
    return { response, served };
  }

  test("closes when the request is aborted, or the response's body is canceled", async () => {
    const leaving = new AbortController();
    const aborted = await open((served) => served.flushHeaders(), { signal: leaving.signal });
    const canceled = await open((served) => served.flushHeaders());
    const closed = [aborted, canceled].map(({ served }) => once(served, "close"));
    leaving.abort();
    await canceled.response.body.cancel();
    await Promise.all(closed);
    await expect(aborted.response.text()).rejects.toThrow();
  });

  test("holds back a writer whose response is not read, and then times out", async () => {
    let written = 0;
    const { response, served } = await open((served) => {
      const write = () => {
        written += 65_536;
        served.write(Buffer.alloc(65_536));
      };
      served.on("drain", write).setTimeout(50, () => served.destroy());
      write();
    });
    await once(served, "close");
    expect(written).toBeLessThan(MEBIBYTE);
    await expect(response.arrayBuffer()).rejects.toThrow();
  });

  test("keeps each cookie, and drops the connection's own headers", async () => {
    const { response } = await open((served) => served.setHeader("set-cookie", ["a=1", "b=2"]).end("ok"));
    expect(response.headers.getSetCookie()).toEqual(["a=1", "b=2"]);
    expect([response.headers.get("connection"), await response.text()]).toEqual([null, "ok"]);
  });
});
