import { once } from "node:events";
import { connect as connectHttp2 } from "node:http2";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { RouteResponse } from "../../src/bindings/routes.js";
import { OPERATIONS } from "../../src/protocol/operations.js";
import { LIMITS } from "../support/arbitraries.js";
import * as harness from "../support/bindings.js";
import { latch } from "../support/server.js";
import {
  as,
  closed,
  cramped,
  eventually,
  frame,
  MB,
  meeting,
  sent,
  sized,
  socketTo,
  stall,
  upload,
  withParts,
} from "./uploads.js";

const { BINDINGS, call, openHttp2, SEND, start, TASK, TASK_FRAME } = harness;

const HUGE = { ...TASK, metadata: { text: "x".repeat(12 * MB) } };
const PATHS = { GetTask: "/tasks/t", SubscribeToTask: "/tasks/t:subscribe" };

afterEach(() => void vi.useRealTimers());

describe.each(["HTTP+JSON", "GRPC"])("large bodies on %s", (binding) => {
  const unavailable = binding === "GRPC" ? 14 : 503;

  const askWithoutReading = (server, name) =>
    binding === "GRPC"
      ? openHttp2(server, name, as("a")).end(TASK_FRAME)
      : socketTo(server.url, `GET ${PATHS[name]}?A2A-Version=1.0 HTTP/1.1\r\nhost: a\r\nx-owner: a\r\n\r\n`);

  /** The caller `a` asks for so many answers, and reads none. */
  async function leaveUnread(server, name, count) {
    const readers = [];
    while (readers.length < count) {
      const tracked = server.budget.trackUnread.mock.calls.length;
      readers.push(askWithoutReading(server, name));
      await eventually(() => expect(server.budget.trackUnread).toHaveBeenCalledTimes(tracked + 1));
    }
    return readers;
  }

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
    const server = await cramped({ stayMs: 20, service: { SendMessage: meeting(2) } });
    expect(await Promise.all([1, 2].map(() => sent(upload(server, binding, "a"))))).toEqual([200, 200]);
  });

  test.each(Object.keys(PATHS))(
    "a caller who does not read what %s gives is held up, and no one else is",
    async (name) => {
      const SubscribeToTask = async () => harness.streamOf([[{ response: { task: HUGE } }]]);
      const service = { GetTask: async () => HUGE, SubscribeToTask };
      const server = await cramped({ waitMs: 50, service });
      const cancel = async (owner) => (await call(server, binding, "CancelTask", { id: "t" }, as(owner))).error?.code;
      const [reader] = await leaveUnread(server, name, 2);
      expect(await cancel("a")).toBeUndefined();
      await leaveUnread(server, name, 1);
      expect([await cancel("a"), await cancel("b")]).toEqual(["UNAVAILABLE", undefined]);
      reader.destroy();
      await eventually(async () => expect(await cancel("a")).toBeUndefined());
    },
  );

  test("reads that began together are held up once the first have put their caller behind", async () => {
    const reads = [];
    const GetTask = () => new Promise((resolve) => reads.push(resolve));
    const server = await cramped({ service: { GetTask } });
    for (let count = 0; count < 8; count++) askWithoutReading(server, "GetTask");
    await eventually(() => expect(reads).toHaveLength(8));
    for (const finish of reads) await sleep(0, finish(HUGE));
    expect([server.budget.trackUnread.mock.calls.length, server.budget.reserve.mock.calls.length]).toEqual([3, 5]);
  });

  test("stalled streams are dropped while they hold their caller up, and no longer", async () => {
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    const streams = [];
    const SubscribeToTask = async () => streams[streams.push(harness.streamOf([[{ response: { task: HUGE } }]])) - 1];
    const server = await cramped({ service: { SubscribeToTask } });
    await leaveUnread(server, "SubscribeToTask", 3);
    vi.advanceTimersByTime(180_000);
    expect((await call(server, binding, "CancelTask", { id: "t" }, as("a"))).error).toBeUndefined();
    await eventually(() => expect(streams.map(({ closes }) => closes)).toEqual([1, 0, 0]));
  });

  test("sends that waited for their caller to read go in together", async () => {
    const server = await cramped({ service: { GetTask: async () => HUGE, SendMessage: meeting(3) } });
    const [reader] = await leaveUnread(server, "GetTask", 3);
    const sends = [1, 2, 3].map(() => sent(upload(server, binding, "a", { send: SEND })));
    await eventually(() => expect(server.budget.reserve).toHaveBeenCalledTimes(3));
    reader.destroy();
    expect(await Promise.all(sends)).toEqual([200, 200, 200]);
  });

  test("stalled uploads keep their room only until someone else needs it", async () => {
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    const server = await cramped();
    const stalled = [];
    for (const owner of ["a", "b", "c"]) stalled.push(await stall(server, binding, owner));
    vi.advanceTimersByTime(20_000);
    expect(await sent(stalled.pop())).toBe(200);
    await stall(server, binding, "c");
    const waiting = sent(await stall(server, binding, "d"));
    vi.advanceTimersByTime(5000);
    expect([await waiting, await stalled[0].status]).toEqual([200, unavailable]);
  });
});

describe("Legate's own routes", () => {
  const ask = (path) => `GET ${path} HTTP/1.1\r\nhost: a\r\nx-owner: a\r\n\r\n`;
  const download = () => Readable.from(Array(200).fill(Buffer.alloc(MB / 16)), { objectMode: false });
  const serving = (handle) =>
    cramped({
      waitMs: 50,
      routes: [
        { method: "GET", path: "/large", handle },
        { method: "GET", path: "/small", handle: () => ({}) },
        { method: "GET", path: "/healthz", public: true, handle: () => ({}) },
      ],
    });

  test.each([
    ["JSON", 3, () => HUGE],
    ["text", 3, () => new RouteResponse({ body: HUGE.metadata.text })],
    ["downloads", 13, () => new RouteResponse({ body: download() })],
  ])("hold up a caller who leaves %s unread, and no one else", async (_, count, answer) => {
    const handle = vi.fn(answer);
    const server = await serving(handle);
    const status = async (path, owner) => (await fetch(server.url + path, { headers: as(owner) })).status;
    const readers = [];
    while (readers.length < count) {
      expect(await status("/small", "a")).toBe(200);
      readers.push(socketTo(server.url, ask("/large")));
      await eventually(() => expect(handle).toHaveBeenCalledTimes(readers.length));
    }
    expect(await status("/large", "a")).toBe(503);
    expect([await status("/small", "b"), await status("/healthz", "a")]).toEqual([200, 200]);
    expect(handle).toHaveBeenCalledTimes(count);
    readers[0].destroy();
    await eventually(async () => expect(await status("/small", "a")).toBe(200));
  });

  test("close the downloads that were waiting their turn on a connection that is lost", async () => {
    const bodies = [];
    const server = await serving(() => new RouteResponse({ body: bodies[bodies.push(download()) - 1] }));
    const socket = socketTo(server.url, ask("/large").repeat(3));
    await eventually(() => expect(bodies).toHaveLength(3));
    socket.destroy();
    await eventually(() => expect(bodies.map(({ destroyed }) => destroyed)).toEqual([true, true, true]));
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

  test("a page of ListTasks may have 100 tasks", async () => {
    const server = await start();
    const fieldAt = async (pageSize) => (await call(server, binding, "ListTasks", { pageSize })).error?.field;
    expect([await fieldAt(2 ** 31 - 1), await fieldAt(101)]).toEqual(["pageSize", "pageSize"]);
    await fieldAt(100);
    expect(server.calls).toMatchObject([{ request: { pageSize: 100 } }]);
  });

  test("a body's objects and lists are counted, and the brackets in its text are not", async () => {
    const server = await start({ endpoint: { limits: { ...LIMITS, objects: 1000 } } });
    const send = (count) => withParts([{ text: '\\"[{\\'.repeat(2000) }, { data: Array(count).fill({}) }]);
    const codeAt = async (count) => (await call(server, binding, "SendMessage", send(count))).error?.code;
    const codes = [await codeAt(50_000), await codeAt(1001), await codeAt(990)];
    expect(codes).toEqual(["REQUEST_TOO_LARGE", "REQUEST_TOO_LARGE", undefined]);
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

  test("to a public route may have 16 KiB of body", async () => {
    const { url } = await start({ routes: [{ method: "POST", path: "/open", public: true, handle: () => ({}) }] });
    const status = async (size) =>
      (await fetch(`${url}/open`, { method: "POST", headers: harness.JSON_HEADERS, body: "{}".padEnd(size) })).status;
    expect([await status(MB), await status(16_385), await status(16_384)]).toEqual([413, 413, 200]);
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
