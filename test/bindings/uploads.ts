/** A server with a small memory budget, and callers who send at the pace that a test chooses. */
import { once } from "node:events";
import { request } from "node:http";
import { connect } from "node:net";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, vi } from "vitest";
import { MemoryBudget } from "../../src/bindings/memory-budget.js";
import { encode } from "../../src/protocol/binary/encode.js";
import { OPERATIONS } from "../../src/protocol/operations.js";
import { LIMITS } from "../support/arbitraries.js";
import { HEADERS, JSON_HEADERS, openHttp2, SEND, SESSION, start, TASK } from "../support/bindings.js";
import { latch } from "../support/server.js";

export const MB = 2 ** 20;
export const eventually = (check) => vi.waitFor(check, { timeout: 10_000, interval: 10 });
export const as = (owner, more = {}) => ({ ...HEADERS, "x-owner": owner, ...more });
export const withParts = (parts, more = {}) => ({ message: { ...SEND.message, parts, ...more } });
export const sized = (size) => withParts([{ text: "x".repeat(size) }]);

/** A server with memory for three of the largest bodies, of 1 MiB each. `budget.reserve` shows who has asked for some. */
export async function cramped({ waitMs = 20_000, stayMs = 60_000, ...options } = {}) {
  const budget = new MemoryBudget({ bodyBytes: MB, inFlightBytes: 3 * MB, waitMs, stayMs });
  vi.spyOn(budget, "reserve");
  vi.spyOn(budget, "trackUnread");
  const authenticate = ({ headers }) => ({ ...SESSION, owner: headers["x-owner"] ?? "o" });
  const endpoint = { memoryBudget: budget, authenticate, limits: { ...LIMITS, bodyBytes: MB } };
  return { budget, ...(await start({ endpoint, ...options })) };
}

export function frame(bytes, compressed = 0) {
  const prefix = Buffer.from([compressed, 0, 0, 0, 0]);
  prefix.writeUInt32BE(bytes.length, 1);
  return Buffer.concat([prefix, bytes]);
}

/** Begins a send and leaves the writing to the test. `status` is HTTP's or gRPC's. */
export function upload(server, binding, owner, { send = sized(MB - 1000), gzip = false } = {}) {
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

export function sent({ stream, body, status }) {
  stream.end(body);
  return status;
}

/** Sends half of the largest body, and waits until it has asked for memory. */
export async function stall(server, binding, owner) {
  const asked = server.budget.reserve.mock.calls.length;
  const { stream, body, status } = upload(server, binding, owner);
  stream.write(body.subarray(0, MB / 2));
  await eventually(() => expect(server.budget.reserve).toHaveBeenCalledTimes(asked + 1));
  return { stream, status, body: body.subarray(MB / 2) };
}

export function socketTo(address, text = "") {
  const socket = connect(Number(address.split(":").at(-1)), "127.0.0.1").on("error", () => {});
  onTestFinished(() => void socket.destroy());
  socket.write(text);
  return socket;
}

export const closed = (socket) => new Promise((resolve) => socket.resume().on("close", resolve));

/** A SendMessage that answers no one until it has been called this often. */
export function meeting(count) {
  const all = latch();
  return () => {
    if (--count === 0) all.open({ task: TASK });
    return all;
  };
}
