import { once } from "node:events";
import { connect } from "node:net";
import { Readable } from "node:stream";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { RouteResponse } from "../../src/bindings/routes.js";
import { readError } from "../../src/protocol/error-body.js";
import { A2AError } from "../../src/protocol/errors.js";
import { LIMITS } from "../support/arbitraries.js";
import { call, HEADERS, JSON_HEADERS, SEND, start } from "../support/bindings.js";

const BODY = JSON.stringify(SEND);
const post = (server, path, body, headers) =>
  fetch(server.url + path, { method: "POST", body, duplex: "half", headers: { ...JSON_HEADERS, ...headers } });
const refusal = async (response) => [response.status, readError(await response.json()).code];

async function firstAnswer(server, text) {
  const socket = connect(Number(new URL(server.url).port), "127.0.0.1");
  onTestFinished(() => socket.destroy());
  socket.write(text);
  return String(await once(socket, "data"));
}

describe("bodies", () => {
  const head = (headers) => `POST /rpc HTTP/1.1\r\nhost: a\r\ncontent-length: 30000000\r\n${headers}\r\n{`;

  test("a 401 does not wait for the body", async () => {
    expect(await firstAnswer(await start(), head(""))).toMatch(/^HTTP\/1.1 401/);
  });

  test("a slow sender times out", async () => {
    const server = await start({ requestTimeoutMs: 100 });
    expect(await firstAnswer(server, head("authorization: Bearer good\r\n"))).toMatch(/^HTTP\/1.1 408.*ErrorInfo/s);
  });

  test.each([
    ["gzip", gzipSync],
    ["deflate", deflateSync],
    ["br", brotliCompressSync],
  ])("%s is limited after decompression, and verified as sent", async (encoding, compress) => {
    const seen = [];
    const verify = (session, _incoming, body) => seen.push(body) && session;
    const server = await start({ endpoint: { verify, limits: { ...LIMITS, bodyBytes: 1000 } } });
    const send = (body) => post(server, "/message:send", body, { "content-encoding": encoding });
    expect((await send(compress(`\uFEFF${BODY}`))).status).toBe(200);
    expect(seen).toEqual([compress(`\uFEFF${BODY}`)]);
    expect(await refusal(await send(compress(BODY.padEnd(1001))))).toEqual([413, "REQUEST_TOO_LARGE"]);
    expect(await refusal(await send(BODY))).toEqual([400, "PARSE_ERROR"]);
  });

  test("a body of undeclared length is limited too", async () => {
    const server = await start({ endpoint: { limits: { ...LIMITS, bodyBytes: 1000 } } });
    const chunks = Readable.from(Array(50).fill(Buffer.alloc(600)));
    expect(await refusal(await post(server, "/rpc", chunks))).toEqual([413, "REQUEST_TOO_LARGE"]);
  });

  test.each(["/rpc", "/message:send"])("%s refuses other types and encodings with 415", async (path) => {
    const server = await start();
    for (const headers of [{ "content-type": "text/plain" }, { "content-type": "?" }, { "content-encoding": "zip" }]) {
      expect(await refusal(await post(server, path, BODY, headers))).toEqual([415, "UNSUPPORTED_MEDIA_TYPE"]);
    }
  });
});

describe("JSON-RPC", () => {
  test.each([
    ["{", -32700, null],
    ["", -32700, null],
    ["[]", -32600, null],
    ['{"jsonrpc":"2.0","id":{},"method":"GetTask"}', -32600, null],
    ['{"jsonrpc":"2.0","id":9007199254740993,"method":"GetTask"}', -32600, null],
    ['{"jsonrpc":"2.0","method":1}', -32600, null],
    ['{"jsonrpc":"2.0","id":null,"method":"GetTask"}', -32602, null],
    ['{"jsonrpc":"1.0","id":1,"method":"GetTask"}', -32600, 1],
    ['{"jsonrpc":"2.0","id":"a","method":"constructor"}', -32601, "a"],
    ['{"jsonrpc":"2.0","id":0,"method":"GetTask","params":[]}', -32602, 0],
  ])("answers %j with HTTP 200 and %i", async (body, code, id) => {
    const response = await post(await start(), "/rpc/", body);
    expect([response.status, await response.json()]).toMatchObject([200, { jsonrpc: "2.0", id, error: { code } }]);
  });

  test.each([
    ["SendMessage", 204, 1],
    ["SendStreamingMessage", 204, 1],
    ["GetTask", 400, 0],
  ])("a notification of %s gets no reply, and HTTP %i", async (method, status, calls) => {
    const server = await start();
    const response = await post(server, "/rpc", JSON.stringify({ jsonrpc: "2.0", method, params: SEND }));
    expect([response.status, await response.text(), server.calls.length]).toEqual([status, "", calls]);
  });
});

describe("REST", () => {
  test("a delete gives an empty object, and null in JSON-RPC", async () => {
    const server = await start();
    expect((await call(server, "HTTP+JSON", "DeleteTaskPushNotificationConfig")).results).toEqual([{}]);
    expect((await call(server, "JSONRPC", "DeleteTaskPushNotificationConfig")).results).toEqual([null]);
  });

  test("the A2A content type goes only to a client that names it", async () => {
    const server = await start();
    const type = async (headers) => (await post(server, "/message:send", BODY, headers)).headers.get("content-type");
    expect(await type({})).toBe("application/json");
    expect(await type({ accept: "application/a2a+json" })).toBe("application/a2a+json");
    expect(await type({ "content-type": "application/a2a+json; charset=utf-8" })).toBe("application/a2a+json");
  });

  test.each(["GET", "POST"])("subscribe takes %s with no body", async (method) => {
    const response = await fetch(`${(await start()).url}/acme/tasks/t:subscribe`, { method, headers: HEADERS });
    expect(await response.text()).toMatch(/^id: 7\ndata: /);
  });

  test("neither the path's tenant nor the body's hides the other", async () => {
    const server = await start();
    expect((await post(server, "/acme/tasks/t:cancel", '{"tenant":"other"}')).status).toBe(403);
    expect((await post(server, "/other/tasks/t:cancel", '{"tenant":"acme"}')).status).toBe(403);
  });

  test.each([
    ["GET", "/nothing", 404, "METHOD_NOT_FOUND"],
    ["PROPFIND", "/tasks", 404, "METHOD_NOT_FOUND"],
    ["GET", "/tasks/%ff", 400, "INVALID_REQUEST"],
    ["GET", "/tasks?pageSize=1&pageSize=2", 400, "INVALID_PARAMS"],
  ])("%s %s gets a JSON error", async (method, path, ...expected) => {
    expect(await refusal(await fetch((await start()).url + path, { method, headers: HEADERS }))).toEqual(expected);
  });

  test.each([
    ["HEAD /tasks/t", /^HTTP\S+ 200.*no-store.*\r\n\r\n$/s],
    ["HEAD /tasks/t:subscribe", /^HTTP\S+ 200.*text\/event-stream.*\r\n\r\n$/s],
    ["GET http://a/tasks/t", /^HTTP\S+ 200/],
    ["GET /tasks/t#%ff", /^HTTP\S+ 404/],
  ])("answers %s", async (line, expected) => {
    const headers = "host: a\r\nauthorization: Bearer good\r\na2a-version: 1.0";
    expect(await firstAnswer(await start(), `${line} HTTP/1.1\r\n${headers}\r\n\r\n`)).toMatch(expected);
  });

  test("a 401 always has a challenge", async () => {
    const GetTask = () => Promise.reject(new A2AError("UNAUTHENTICATED", "Revoked"));
    const { headers } = await call(await start({ service: { GetTask } }), "HTTP+JSON", "GetTask");
    expect(headers["www-authenticate"]).toMatch(/^Bearer/);
  });

  test("a request that is not HTTP gets a JSON error", async () => {
    expect(await firstAnswer(await start(), "hello\r\n\r\n")).toMatch(/^HTTP\/1.1 400.*ErrorInfo/s);
  });
});

test("the card is public and can be revalidated", async () => {
  const url = `${(await start()).url}/.well-known/agent-card.json`;
  const response = await fetch(url);
  const { etag, "last-modified": modified, "cache-control": cache } = Object.fromEntries(response.headers);
  expect([(await response.json()).name, cache]).toEqual(["Test", "public, max-age=300"]);
  const status = async (headers) => (await fetch(url, { headers })).status;
  expect(await status({ "if-none-match": `"old", W/${etag}` })).toBe(304);
  expect(await status({ "if-modified-since": modified })).toBe(304);
  expect(await status({ "if-none-match": '"old"', "if-modified-since": modified })).toBe(200);
});

test("Legate's own routes have the same credentials and limits", async () => {
  const echo = ({ session, params, query, body }) => ({ agent: session.caller.agent, params, query, body });
  const file = () => new RouteResponse({ status: 206, body: Readable.from(["a", "b"]) });
  const routes = [
    { method: "POST", path: "/_legate/things/:id", handle: echo },
    { method: "GET", path: "/file", public: true, handle: file },
  ];
  const server = await start({ routes });
  const send = (body, headers) => post(server, "/_legate/things/1?a=b", body, headers);
  expect(await (await send("[1]")).json()).toEqual({ agent: "a", params: { id: "1" }, query: { a: "b" }, body: [1] });
  expect(await refusal(await send("[1]", { authorization: "" }))).toEqual([401, "UNAUTHENTICATED"]);
  expect(await refusal(await send("[".repeat(65) + "]".repeat(65)))).toEqual([400, "INVALID_PARAMS"]);
  const response = await fetch(`${server.url}/file`);
  expect([response.status, await response.text()]).toEqual([206, "ab"]);
});

test.each([
  ["an outage", new A2AError("UNAVAILABLE", "The store is away"), 40],
  ["a fault", new Error("The file is damaged"), 50],
])("a download that %s cuts off fails, and is logged at its own level", async (_, error, level) => {
  const body = new Readable({ read() {} });
  body.push("a");
  const handle = () => new RouteResponse({ status: 200, body });
  const server = await start({ routes: [{ method: "GET", path: "/file", public: true, handle }] });
  const response = await fetch(`${server.url}/file`);
  body.destroy(error);
  await expect(response.text()).rejects.toThrow("terminated");
  await expect.poll(() => server.logs).toMatchObject([{ level, msg: "A response failed midway" }]);
});
