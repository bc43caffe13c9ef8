import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { A2AError } from "../../src/protocol/errors.js";
import {
  BINDINGS,
  call,
  HEADERS,
  openHttp,
  openHttp2,
  start,
  streamOf,
  TASK,
  TASK_FRAME,
  UPDATE,
} from "../support/bindings.js";
import { eventually } from "./uploads.js";

const OPENING = [{ response: { task: TASK } }];
const serve = (stream, endpoint) => start({ service: { SubscribeToTask: async () => stream }, endpoint });

describe.each(BINDINGS)("a stream on %s", (binding) => {
  /** Subscribes and reads nothing. Gives a function that disconnects. */
  function subscribe(server) {
    if (binding === "GRPC") {
      const stream = openHttp2(server, "SubscribeToTask").end(TASK_FRAME);
      return () => stream.destroy();
    }
    const controller = new AbortController();
    const response = openHttp(server, binding, "SubscribeToTask", { id: "t" }, controller).catch(() => {});
    return () => controller.abort(response);
  }

  test("numbers its events, and is closed once at its end", async () => {
    const stream = streamOf([OPENING, [], [{ id: 8, response: UPDATE }]]);
    const { results, text, headers } = await call(await serve(stream), binding, "SubscribeToTask");
    expect(results).toEqual([{ task: TASK }, UPDATE]);
    if (binding === "GRPC") expect(headers["last-event-id"]).toBe("7");
    else expect(text).toMatch(/^data: .*\n\nid: 8\ndata: .*\n\n$/);
    expect(stream.closes).toBe(1);
  });

  test("reports an error after the events that came before it", async () => {
    const stream = streamOf([OPENING, new A2AError("UNAVAILABLE", "Draining")]);
    const { results, error, text } = await call(await serve(stream), binding, "SubscribeToTask");
    expect([results, error.code, stream.closes]).toEqual([[{ task: TASK }], "UNAVAILABLE", 1]);
    if (binding !== "GRPC") expect(text).toContain("\n\nevent: error\ndata: ");
  });

  test("is closed when the client leaves", async () => {
    const stream = streamOf([OPENING], { hold: true });
    const leave = subscribe(await serve(stream));
    await eventually(() => expect(stream.pulls).toBe(2));
    leave();
    await eventually(() => expect(stream.closes).toBe(1));
  });

  test("is closed when the client left before it opened", async () => {
    const stream = streamOf([], { hold: true });
    const SubscribeToTask = async () => {
      leave();
      return sleep(50, stream);
    };
    const leave = subscribe(await start({ service: { SubscribeToTask } }));
    await eventually(() => expect(stream.closes).toBe(1));
  });

  test("is not read ahead of a stalled client", async () => {
    const megabyte = [{ response: { task: { ...TASK, metadata: { text: "x".repeat(2 ** 20) } } } }];
    const stream = streamOf(Array(200).fill(megabyte));
    const leave = subscribe(await serve(stream));
    await eventually(() => expect(stream.pulls).toBeGreaterThan(0));
    await sleep(300);
    expect(stream.pulls).toBeLessThan(40);
    leave();
    await eventually(() => expect(stream.closes).toBe(1));
  });
});

test("a quiet stream gets comments", async () => {
  const server = await serve(streamOf([], { hold: true }), { heartbeatMs: 10 });
  const { body } = await openHttp(server, "HTTP+JSON", "SubscribeToTask", { id: "t" });
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  expect((await reader.read()).value).toMatch(/^(:\n\n)+$/);
  await reader.cancel();
});

test("pipelined streams are all closed with their connection", async () => {
  const streams = [streamOf([OPENING], { hold: true }), streamOf([OPENING], { hold: true })];
  const waiting = [...streams];
  const server = await start({ service: { SubscribeToTask: async () => waiting.pop() } });
  const socket = connect(Number(new URL(server.url).port), "127.0.0.1");
  socket.write(
    "GET /tasks/t:subscribe?A2A-Version=1.0 HTTP/1.1\r\nhost: a\r\nauthorization: Bearer good\r\n\r\n".repeat(2),
  );
  await eventually(() => expect(waiting).toEqual([]));
  socket.destroy();
  await eventually(() => expect(streams.map((stream) => stream.closes)).toEqual([1, 1]));
});

test.each([
  ["Go-http-client/1.1", "text/event-stream"],
  ["node", "application/json"],
])("a refused JSON-RPC stream reaches %s as %s, which is what that client reads", async (agent, type) => {
  const SubscribeToTask = () => Promise.reject(new A2AError("TASK_NOT_FOUND", "No such task"));
  const server = await start({ service: { SubscribeToTask } });
  const sent = { ...HEADERS, accept: "text/event-stream", "user-agent": agent };
  const { error, headers } = await call(server, "JSONRPC", "SubscribeToTask", undefined, sent);
  expect([error.code, headers["content-type"]]).toEqual(["TASK_NOT_FOUND", type]);
});
