import { once } from "node:events";
import { request } from "node:http";
import { connect as connectHttp2 } from "node:http2";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Room } from "../../src/bindings/room.js";
import { encode } from "../../src/protocol/binary/encode.js";
import { OPERATIONS } from "../../src/protocol/operations.js";
import * as harness from "../bindings/harness.js";
import { LIMITS } from "../protocol/arbitraries.js";
import { latch } from "../support/server.js";

const { BINDINGS, call, HEADERS, JSON_HEADERS, openHttp2, SEND, SESSION, start, TASK, TASK_FRAME } = harness;
const MB = 2 ** 20;
const eventually = (check) => vi.waitFor(check, { timeout: 10_000, interval: 10 });
const as = (owner, more = {}) => ({ ...HEADERS, "x-owner": owner, ...more });
const withParts = (parts, more = {}) => ({ message: { ...SEND.message, parts, ...more } });
const sized = (size) => withParts([{ text: "x".repeat(size) }]);

/** A server with room for three of the largest bodies, of 1 MiB each. `room.take` shows who has asked for some. */
async function cramped({ waitMs = 20_000, stayMs = 60_000, ...options } = {}) {
  const room = new Room({ bodyBytes: MB, inFlightBytes: 3 * MB, waitMs, stayMs });
  vi.spyOn(room, "take");
  const authenticate = ({ headers }) => ({ ...SESSION, owner: headers["x-owner"] ?? "o" });
  const endpoint = { room, authenticate, limits: { ...LIMITS, bodyBytes: MB } };
  return { room, ...(await start({ endpoint, ...options })) };
}

function frame(bytes, compressed = 0) {
  const prefix = Buffer.from([compressed, 0, 0, 0, 0]);
  prefix.writeUInt32BE(bytes.length, 1);
  return Buffer.concat([prefix, bytes]);
}

/** Begins a send and leaves the writing to the test. `status` is HTTP's or gRPC's. */
function upload(server, binding, owner, { send = sized(MB - 1000), gzip = false } = {}) {
  const pack = (bytes) => (gzip ? gzipSync(bytes) : bytes);
  if (binding === "GRPC") {
    const stream = openHttp2(server, "SendMessage", as(owner, gzip ? { "grpc-encoding": "gzip" } : {}));
    const status = once(stream, "response").then(([headers]) => Number(headers["grpc-status"] ?? 200), String);
    return { stream, status, body: frame(pack(encode(OPERATIONS.SendMessage.request, send)), Number(gzip)) };
  }
  const body = pack(Buffer.from(JSON.stringify(send)));
  const headers = { ...JSON_HEADERS, ...as(owner), "content-length": body.length };
  if (gzip) headers["content-encoding"] = "gzip";
  const stream = request(`${server.url}/message:send`, { method: "POST", headers, agent: false }).on("error", () => {});
  onTestFinished(() => void stream.destroy());
  return { stream, body, status: once(stream, "response").then(([response]) => response.statusCode, String) };
}

function sent({ stream, body, status }) {
  stream.end(body);
  return status;
}

/** Sends half of the largest body, and waits until it has asked for room. */
async function stall(server, binding, owner) {
  const asked = server.room.take.mock.calls.length;
  const { stream, body, status } = upload(server, binding, owner);
  stream.write(body.subarray(0, MB / 2));
  await eventually(() => expect(server.room.take).toHaveBeenCalledTimes(asked + 1));
  return { stream, status, body: body.subarray(MB / 2) };
}

function socketTo(address, text = "") {
  const socket = connect(Number(address.split(":").at(-1)), "127.0.0.1").on("error", () => {});
  onTestFinished(() => void socket.destroy());
  socket.write(text);
  return socket;
}

const closed = (socket) => new Promise((resolve) => socket.resume().on("close", resolve));

describe.each(["HTTP+JSON", "GRPC"])("large bodies on %s", (binding) => {
  const unavailable = binding === "GRPC" ? 14 : 503;

  test("one caller's slow uploads hold only its share of the room, and its next waits for its turn", async () => {
    const server = await cramped();
    const [first, second] = [await stall(server, binding, "slow"), await stall(server, binding, "slow")];
    const waiting = sent(second);
    expect(await sent(upload(server, binding, "other"))).toBe(200);
    expect(await sent(upload(server, binding, "slow", { send: SEND }))).toBe(200);
    expect(server.calls).toHaveLength(2);
    expect([await sent(first), await waiting]).toEqual([200, 200]);
    expect(server.calls.at(-1).request).toEqual(sized(MB - 1000));
  });

  test("in a full room a small request is served, and a large one gets a retryable refusal", async () => {
    const server = await cramped({ waitMs: 50 });
    const leaving = await stall(server, binding, "a");
    for (const owner of ["b", "d"]) await stall(server, binding, owner);
    expect(await sent(upload(server, binding, "c", { send: SEND, gzip: true }))).toBe(200);
    expect(await sent(upload(server, binding, "c", { gzip: true }))).toBe(unavailable);
    const refused = await call(server, binding, "SendMessage", sized(200_000), as("c"));
    expect(refused).toMatchObject({ error: { code: "UNAVAILABLE" }, headers: { "retry-after": "1" } });
    leaving.stream.destroy();
    await eventually(async () => expect(await sent(upload(server, binding, "c", { gzip: true }))).toBe(200));
  });

  test("a body that expands far past the limit is refused, and gives its room back", async () => {
    const server = await cramped();
    const tooLarge = binding === "GRPC" ? 8 : 413;
    expect(await sent(upload(server, binding, "a", { send: sized(20 * MB), gzip: true }))).toBe(tooLarge);
    expect(await sent(upload(server, binding, "a", { gzip: true }))).toBe(200);
  });

  test("a slow handler does not keep its caller's next body out", async () => {
    const both = latch();
    let begun = 0;
    const SendMessage = async () => {
      if (++begun === 2) both.open();
      return both.then(() => ({ task: TASK }));
    };
    const server = await cramped({ stayMs: 20, service: { SendMessage } });
    expect(await Promise.all([1, 2].map(() => sent(upload(server, binding, "a"))))).toEqual([200, 200]);
  });

  test.each([
    ["GetTask", "/tasks/t"],
    ["SubscribeToTask", "/tasks/t:subscribe"],
  ])("a caller who does not read what %s gives is held up, and no one else is", async (name, path) => {
    const task = { ...TASK, metadata: { text: "x".repeat(24 * MB) } };
    const SubscribeToTask = async () => harness.streamOf([[{ response: { task } }]]);
    const service = { GetTask: async () => task, SubscribeToTask };
    const server = await cramped({ waitMs: 50, service });
    const reader =
      binding === "GRPC"
        ? openHttp2(server, name, as("a")).end(TASK_FRAME)
        : socketTo(server.url, `GET ${path}?A2A-Version=1.0 HTTP/1.1\r\nhost: a\r\nx-owner: a\r\n\r\n`);
    await eventually(() => expect(server.room.isBehind("a")).toBe(true));
    const cancel = async (owner) => (await call(server, binding, "CancelTask", { id: "t" }, as(owner))).error?.code;
    expect([await cancel("a"), await cancel("b")]).toEqual(["UNAVAILABLE", undefined]);
    reader.destroy();
    await eventually(async () => expect(await cancel("a")).toBeUndefined());
  });
});

describe.each(BINDINGS)("on %s", (binding) => {
  const nested = (depth) => JSON.parse("[".repeat(depth) + "]".repeat(depth));

  test.each([
    ["nesting", 64, (depth) => withParts([{ data: nested(depth) }])],
    ["parts", 1000, (count) => withParts(Array(count).fill({ text: "x" }))],
    ["a list", 1000, (count) => withParts([{ text: "x" }], { referenceTaskIds: Array(count).fill("t") })],
    ["an id", 256, (length) => withParts([{ text: "x" }], { messageId: "m".repeat(length) })],
    ["metadata", 65_536, (size) => withParts([{ text: "x" }], { metadata: { a: "x".repeat(size - 8) } })],
  ])("%s is taken at its limit, and refused just past it and far past it", async (_, limit, requestOf) => {
    const server = await start();
    const codeAt = async (size) => (await call(server, binding, "SendMessage", requestOf(size))).error?.code;
    const codes = [await codeAt(limit * 20), await codeAt(limit + 1), await codeAt(limit)];
    expect(codes).toEqual(["INVALID_PARAMS", "INVALID_PARAMS", undefined]);
  });

  test("a body's objects and lists are counted, and the brackets in its text are not", async () => {
    const server = await start({ endpoint: { limits: { ...LIMITS, objects: 1000 } } });
    const send = (count) => withParts([{ text: '\\"[{\\'.repeat(2000) }, { data: Array(count).fill({}) }]);
    const codeAt = async (count) => (await call(server, binding, "SendMessage", send(count))).error?.code;
    expect([await codeAt(50_000), await codeAt(990)]).toEqual(["REQUEST_TOO_LARGE", undefined]);
  });

  test("a flood of silent connections keeps out no new caller, and cuts off no answer", async () => {
    const answer = latch();
    const GetTask = vi.fn(() => answer);
    const server = await start({ maxConnections: 10, service: { GetTask } });
    const waiting = call(server, binding, "GetTask");
    await eventually(() => expect(GetTask).toHaveBeenCalled());
    const flood = Array.from({ length: 200 }, () => socketTo(binding === "GRPC" ? server.grpcAddress : server.url));
    for (const socket of flood) socket.resume();
    await eventually(() => expect(flood.filter((socket) => !socket.destroyed)).toHaveLength(9));
    expect((await call(server, binding, "CancelTask")).results).toEqual([TASK]);
    answer.open(TASK);
    expect((await waiting).results).toEqual([TASK]);
  });
});

describe("an HTTP request", () => {
  const answerTo = async (server, text) => String(await once(socketTo(server.url, text), "data"));
  const post = (headers) => `POST /message:send?A2A-Version=1.0 HTTP/1.1\r\nhost: a\r\n${headers}\r\n`;
  const credential = "authorization: Bearer good\r\ncontent-type: application/json\r\n";

  test("is refused by the length that it states, before any of its body", async () => {
    expect(await answerTo(await start(), post(`${credential}content-length: ${2 ** 40}\r\n`))).toMatch(/^HTTP\S+ 413/);
  });

  test("may have 16 KiB of headers", async () => {
    const server = await start();
    const status = async (size) => (await answerTo(server, post(`x: ${"x".repeat(size)}\r\n`))).slice(9, 12);
    expect([await status(20_000), await status(16_000)]).toEqual(["431", "401"]);
  });

  test("times out while its headers drip", async () => {
    const socket = socketTo((await start({ requestTimeoutMs: 100 })).url, "GET /tasks HTTP/1.1\r\nx: ");
    const drip = setInterval(() => socket.write("x"), 10);
    await closed(socket).finally(() => clearInterval(drip));
    expect(socket.destroyed).toBe(true);
  });

  test("may come a byte at a time, in chunks", async () => {
    const server = await cramped();
    const chunks = JSON.stringify(sized(100_000)).replace(/./g, "1\r\n$&\r\n");
    const answer = await answerTo(server, `${post(`${credential}transfer-encoding: chunked\r\n`)}${chunks}0\r\n\r\n`);
    expect(answer).toMatch(/^HTTP\S+ 200/);
    expect(server.calls[0].request).toEqual(sized(100_000));
  });
});

describe("a gRPC connection", () => {
  const statusOf = async (stream) => (await once(stream, "response"))[0]["grpc-status"];

  test("is closed if its first headers never end", async () => {
    const server = await start({ requestTimeoutMs: 100 });
    // An empty SETTINGS frame, and the start of a HEADERS frame.
    const [settings, headers] = ["\0\0\0\x04\0\0\0\0\0", "\0\0\x09\x01\0\0\0\0\x01"];
    const socket = socketTo(server.grpcAddress, `PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n${settings}${headers}`);
    await closed(socket);
    expect(server.calls).toEqual([]);
  });

  test("is refused a message by the length that it states, and one that outruns it", async () => {
    const server = await cramped();
    const stating = (length, size) => {
      const stream = openHttp2(server, "SendMessage");
      stream.write(Buffer.concat([frame(Buffer.alloc(length)).subarray(0, 5), Buffer.alloc(size)]));
      return statusOf(stream);
    };
    expect([await stating(8 * MB, 0), await stating(3, MB / 2), await stating(MB / 4, MB / 2)]).toEqual([
      "8",
      "3",
      "3",
    ]);
  });

  test("has a bounded number of calls, and its caller of messages still arriving", async () => {
    const server = await cramped({ maxConnections: 1100 });
    const session = connectHttp2(`http://${server.grpcAddress}`).on("error", () => {});
    onTestFinished(() => session.destroy());
    expect((await once(session, "remoteSettings"))[0].maxConcurrentStreams).toBe(1100);
    const headers = { ":method": "POST", ":path": OPERATIONS.GetTask.grpcPath, "content-type": "application/grpc" };
    const statuses = [];
    for (let index = 0; index < 1050; index++) {
      const stream = session.request({ ...headers, ...as("slow") }).on("error", () => {});
      stream.on("response", (answer) => statuses.push(answer["grpc-status"]));
    }
    await eventually(() => expect(statuses).toHaveLength(50));
    expect((await call(server, "GRPC", "GetTask", { id: "t" }, as("other"))).results).toEqual([TASK]);
    await sleep(50);
    expect(statuses).toEqual(Array(50).fill("8"));
  });
});
