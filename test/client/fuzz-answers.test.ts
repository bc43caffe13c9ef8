import { createServer } from "node:http2";
import fc from "fast-check";
import { webhookReceiver } from "legate/client";
import { expect, onTestFinished, test } from "vitest";
import { signRequest } from "../../src/keys/request-signature.js";
import { encode } from "../../src/protocol/binary/encode.js";
import { encodeStatus } from "../../src/protocol/binary/status.js";
import { jsonRpcErrorBody, restErrorBody } from "../../src/protocol/error-body.js";
import { A2AError } from "../../src/protocol/errors.js";
import { OPERATIONS } from "../../src/protocol/operations.js";
import { writeEvent } from "../../src/protocol/v03/write.js";
import { edited, oddText } from "../support/fuzz.js";
import { artifact, at, cardFor, collect, open, status, task } from "../support/mock-agent.js";
import { newKey } from "../support/peers.js";
import { ACCIDENT, codeOf, outcomes, spoiledJson, spoiledText } from "./fuzz.js";

const HOME = "http://127.0.0.1:1";
const said = { messageId: "m1", role: "ROLE_AGENT", parts: [{ text: "Hi" }] };
const parts = [{ text: "a", mediaType: "text/plain" }, { data: { n: 1 } }, { raw: "aGk=", filename: "a" }];
const whole = task("COMPLETED", { artifacts: [artifact(...parts)], history: [said], metadata: { n: 1 } });
const piece = (text, legate) => ({
  artifactUpdate: { taskId: "t1", contextId: "c1", append: true, artifact: artifact({ text, metadata: { legate } }) },
});
const EVENTS = [
  { task: task("WORKING") },
  piece("[1,", { json: true, continued: true }),
  piece("2]", { json: true }),
  status("COMPLETED"),
];
const refusal = new A2AError("TASK_NOT_FOUND", "No such task", { field: "id", metadata: { cause: "X" } });

const rpc = (result) => ({ jsonrpc: "2.0", id: 1, result });
const HTTP = [
  { binding: "HTTP+JSON", version: "1.0", wrap: (event) => event, error: restErrorBody(refusal) },
  { binding: "JSONRPC", version: "1.0", wrap: rpc, error: jsonRpcErrorBody(refusal, 1) },
  { binding: "JSONRPC", version: "0.3", wrap: (event) => rpc(writeEvent(event)), error: jsonRpcErrorBody(refusal, 1) },
];

/** The request has arrived, so no error may say that it is safe to send because it never left. */
const ARRIVED = { delivery: expect.not.stringMatching("unsent") };

/** A client whose requests are answered in memory: a stream by `body` in pieces of `size` bytes. */
function answered({ binding, version }, { body, code = 200, headers = {}, size = 1000 }) {
  const bytes = new TextEncoder().encode(body);
  const pieces = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
    bytes.slice(n * size, (n + 1) * size),
  );
  const transport = () => ({
    request: async () => ({ status: code, headers, body: bytes }),
    fetch: async () => new Response(ReadableStream.from(pieces), { headers: { "content-type": "text/event-stream" } }),
  });
  const card = cardFor(HOME, { supportedInterfaces: [at(HOME, binding, { protocolVersion: version })] });
  return open({ card, transport, protocols: [version], accept: ["text/*", "application/*"], retries: 0 });
}

test.each(HTTP)("a spoiled answer or error on $binding $version gives a result or a code", async (wire) => {
  const replies = fc.record({
    body: spoiledText(wire.wrap({ task: whole }), wire.wrap({ message: said }), wire.error),
    code: fc.constantFrom(200, 200, 200, 200, 404, 429, 500),
    headers: fc.dictionary(fc.constantFrom("retry-after", "a2a-version"), oddText, { maxKeys: 1 }),
  });
  const seen = await outcomes(replies, 800, async (reply) =>
    codeOf((await answered(wire, reply)).send("hi", { returnImmediately: true }), ARRIVED),
  );
  expect(seen).toEqual(expect.arrayContaining(["OK", "INVALID_ANSWER", "TASK_NOT_FOUND"]));
});

test.each(HTTP)("a spoiled stream on $binding $version gives a result or a code", async (wire) => {
  const framed = (events) => events.map((event, n) => `id: ${n + 1}\ndata: ${JSON.stringify(event)}\n\n`).join("");
  const events = EVENTS.map(wire.wrap);
  const bodies = fc.oneof(
    spoiledJson(events, [events[0], wire.error]).map(framed),
    edited(framed(events), fc.oneof(oddText, fc.constantFrom("\n", "\r", "\n\n", "\nevent: error\n", "\n:"))),
  );
  const seen = await outcomes(
    fc.record({ body: bodies, size: fc.integer({ min: 40, max: 900 }) }),
    400,
    async (reply) => {
      const client = await answered(wire, reply);
      // A stream that stops short would be followed up, after a pause that this leaves no time for.
      const stop = new AbortController();
      const timer = setTimeout(() => stop.abort(), 5);
      const code = await codeOf(client.stream("hi", { signal: stop.signal }).result(), ARRIVED);
      clearTimeout(timer);
      return code;
    },
  );
  expect(seen).toEqual(expect.arrayContaining(["OK", "INVALID_ANSWER", "WRONG_TASK"]));
});

test("spoiled messages and trailers on gRPC give a result or a code", async () => {
  let reply;
  const server = createServer().on("stream", (stream) => {
    const { messages, trailers } = reply;
    stream.on("error", () => {}).on("wantTrailers", () => stream.sendTrailers(trailers));
    stream.resume().respond({ "content-type": "application/grpc" }, { waitForTrailers: true });
    stream.end(Buffer.concat(messages.flatMap((it) => [Buffer.of(0, 0, 0, it.length >> 8, it.length & 255), it])));
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  onTestFinished(() => void server.close());
  const address = `127.0.0.1:${server.address().port}`;
  const client = await open({ card: cardFor(HOME, { supportedInterfaces: [at(address, "GRPC")] }), retries: 0 });

  const flipped = (bytes) =>
    fc
      .tuple(fc.nat(bytes.length), fc.nat(2), fc.uint8Array({ maxLength: 2 }))
      .map(([at, cut, put]) => Buffer.concat([bytes.subarray(0, at), put, bytes.subarray(at + cut)]));
  const samples = [{ task: whole }, ...EVENTS].map((event) => encode(OPERATIONS.SubscribeToTask.response, event));
  const failure = fc.record({
    "grpc-status": fc.oneof(fc.nat(20), fc.constantFrom("x", "-1")),
    "grpc-message": fc.constantFrom("No", "%", "%E0%80", "RST_STREAM"),
    "grpc-status-details-bin": flipped(encodeStatus(refusal)).map((bytes) => bytes.toString("base64")),
  });
  const replies = fc.record({
    messages: fc.array(fc.oneof(...samples.map(flipped)), { maxLength: 2 }),
    trailers: fc.oneof(fc.constant({ "grpc-status": 0 }), failure),
    streams: fc.boolean(),
  });
  const seen = await outcomes(replies, 400, (input) => {
    reply = input;
    const request = { message: { ...said, role: "ROLE_USER" } };
    const work = input.streams
      ? collect(client.open("SendStreamingMessage", request))
      : client.call("SendMessage", request);
    return codeOf(work, ARRIVED);
  });
  expect(seen).toEqual(expect.arrayContaining(["OK", "INVALID_ANSWER", "TASK_NOT_FOUND"]));
});

test("a webhook receiver answers a spoiled delivery with a status, and hands over only what was signed", async () => {
  const key = await newKey();
  const url = "https://hook.test/in";
  const receiver = webhookReceiver({ url, keys: { keys: [key.publicJwk] } });
  const names = ["a2a-notification-token", "legate-delivery", "content-digest", "signature-input", "signature"];
  const good = JSON.stringify(status("WORKING"));
  const inputs = fc.oneof(
    fc.record({ body: spoiledText({ task: whole }, ...EVENTS) }),
    fc.record({ body: fc.constant(good), name: fc.constantFrom(...names), at: fc.nat(200), text: oddText }),
  );
  const seen = await outcomes(inputs, 500, async ({ body, name, at, text }) => {
    const own = { "a2a-notification-token": (await receiver.create()).token, "legate-delivery": "serial.1" };
    const signature = await signRequest({ method: "POST", url, headers: own, body }, key, { cover: Object.keys(own) });
    const headers = { ...own, ...signature };
    const cut = name && at % headers[name].length;
    if (name) headers[name] = headers[name].slice(0, cut) + text + headers[name].slice(cut + 1);
    const receipt = await receiver.receive({ headers, body });
    expect(receipt.body).not.toMatch(ACCIDENT);
    if (name && receipt.event) expect(receipt).toMatchObject({ event: status("WORKING"), deliveryId: "serial.1" });
    return receipt.status;
  });
  expect(seen.sort()).toEqual([200, 400, 401]);
});
