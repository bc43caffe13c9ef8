import { once } from "node:events";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { LIMITS } from "../protocol/arbitraries.js";
import { HEADERS, openHttp2, SESSION, start, TASK_FRAME } from "./harness.js";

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
