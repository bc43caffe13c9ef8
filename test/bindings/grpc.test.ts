import { once } from "node:events";
import { gzipSync } from "node:zlib";
import { expect, test, vi } from "vitest";
import { LIMITS } from "../support/arbitraries.js";
import { checkHealth, HEADERS, openHttp2, SESSION, start, streamOf, TASK, TASK_FRAME } from "../support/bindings.js";
import { host } from "../support/server.js";

async function refusal(stream) {
  const [headers] = await once(stream, "response");
  return [Number(headers["grpc-status"]), decodeURI(headers["grpc-message"])];
}

test("a bad credential is refused before any message is sent", async () => {
  expect(await refusal(openHttp2(await start(), "GetTask", {}))).toEqual([16, "Who are you?"]);
});

test("a slow sender times out", async () => {
  const stream = openHttp2(await start({ requestTimeoutMs: 50 }), "GetTask");
  stream.write(TASK_FRAME.subarray(0, 6));
  expect(await refusal(stream)).toEqual([3, "The request did not arrive in full"]);
});

test.each([0, 2])("a call with %i messages is refused", async (count) => {
  const stream = openHttp2(await start(), "GetTask").end(Buffer.concat(Array(count).fill(TASK_FRAME)));
  expect(await refusal(stream)).toEqual([3, "A call must send exactly one message"]);
});

test("a message is limited after decompression", async () => {
  const server = await start({ endpoint: { limits: { ...LIMITS, bodyBytes: 1000 } } });
  const packed = gzipSync(Buffer.alloc(1001));
  const stream = openHttp2(server, "GetTask", { ...HEADERS, "grpc-encoding": "gzip" });
  stream.end(Buffer.from([1, 0, 0, 0, packed.length, ...packed]));
  expect(await refusal(stream)).toEqual([8, "The body must not be larger than 1000 bytes"]);
  expect(server.refusals).toEqual([["REQUEST_TOO_LARGE", SESSION, "GetTask"]]);
});

test.each(["text/plain", "application/grpc-web", "application/grpc+json"])("%s gets HTTP 415", async (type) => {
  const [headers] = await once(openHttp2(await start(), "GetTask", { "content-type": type }), "response");
  expect(headers[":status"]).toBe(415);
});

test("an unknown compression is UNIMPLEMENTED, with a list of the known ones", async () => {
  const stream = openHttp2(await start(), "GetTask", { ...HEADERS, "grpc-encoding": "snappy" });
  const [headers] = await once(stream.end(Buffer.from([1, 0, 0, 0, 1, 0])), "response");
  expect(headers).toMatchObject({ "grpc-status": "12", "grpc-accept-encoding": expect.stringContaining("gzip") });
});

test("the health service needs no credential, and follows the node's readiness", async () => {
  const isReady = vi.fn(() => true);
  const server = await start({ endpoint: { isReady } });
  const asked = ["", "lf.a2a.v1.A2AService", "other"].map((service) => checkHealth(server, service));
  expect(await Promise.all(asked)).toEqual(["SERVING", "SERVING", 5]);
  isReady.mockReturnValue(false);
  expect(await checkHealth(server)).toBe("NOT_SERVING");
});

test("a hosted agent is SERVING, and NOT_SERVING while it drains", async () => {
  const wait = { description: "Waits", effect: "write", run: () => new Promise(() => {}) };
  const server = await host({ wait }, { grpc: "127.0.0.1:0" });
  await (await server.as()).start();
  expect(await checkHealth(server)).toBe("SERVING");
  const closed = server.close();
  expect(await checkHealth(server)).toBe("NOT_SERVING");
  await closed;
});

test.each(["50m", "50000u"])("a call ends when its grpc-timeout of %s passes, and stops waiting", async (timeout) => {
  const left = vi.fn();
  const GetTask = (_, call) => new Promise((resolve) => call.onLeave(() => resolve(left() ?? TASK)));
  const server = await start({ service: { GetTask } });
  const stream = openHttp2(server, "GetTask", { ...HEADERS, "grpc-timeout": timeout }).end(TASK_FRAME);
  expect(await refusal(stream)).toEqual([4, "The call's deadline has passed"]);
  await vi.waitFor(() => expect(left).toHaveBeenCalled());
});

test("a stream ends at its deadline, whether or not its client reads", async () => {
  const large = { response: { task: { ...TASK, metadata: { filler: "x".repeat(1_000_000) } } } };
  const streams = [streamOf([[{ response: { task: TASK } }]], { hold: true }), streamOf([[large]], { hold: true })];
  const queue = [...streams];
  const server = await start({ service: { SubscribeToTask: async () => queue.shift() } });
  const open = () => openHttp2(server, "SubscribeToTask", { ...HEADERS, "grpc-timeout": "300m" }).end(TASK_FRAME);
  const [trailers] = await once(open().resume(), "trailers");
  expect(trailers["grpc-status"]).toBe("4");
  open();
  await vi.waitFor(() => expect(streams.map(({ closes }) => closes)).toEqual([1, 1]), { timeout: 5000 });
});

test("a deadline too far off for a timer does not end the call", async () => {
  const GetTask = () => new Promise((resolve) => setTimeout(resolve, 20, TASK));
  const stream = openHttp2(await start({ service: { GetTask } }), "GetTask", {
    ...HEADERS,
    "grpc-timeout": "99999999H",
  });
  const [trailers] = await once(stream.end(TASK_FRAME).resume(), "trailers");
  expect(trailers["grpc-status"]).toBe("0");
});
