import { fetchCard, normalizeCard, verifyCard } from "legate/client";
import { describe, expect, test } from "vitest";
import { freshFor, retryAfter } from "../../src/client/http-times.js";
import { signCard } from "../../src/keys/card-signature.js";
import { loopback } from "../support/loopback.js";
import { answer, cardFor, chunk, collect, mockAgent, open, status, task } from "../support/mock-agent.js";
import { newKey } from "../support/peers.js";

const HOME = "http://127.0.0.1:1";
const date = "Sun, 06 Nov 1994 08:49:00 GMT";
const LATER = ["Sun, 06 Nov 1994 08:49:37 GMT", "Sunday, 06-Nov-94 08:49:37 GMT", "Sun Nov  6 08:49:37 1994"];

describe("a card is cached", () => {
  test.each([
    [{}, undefined],
    [{ "cache-control": "public, s-maxage=60" }, undefined],
    [{ "cache-control": ["private", 'max-age="60"'], age: "10, 20" }, 50_000],
    [{ "cache-control": 'no-cache="set-cookie", max-age=60', age: "-5" }, 60_000],
    [{ "cache-control": "max-age=60, no-cache" }, 0],
    [{ "cache-control": "max-age=soon" }, 0],
    [{ "cache-control": "max-age=60", expires: "0" }, 60_000],
    [{ expires: LATER[0], date, age: "7" }, 30_000],
    [{ expires: "3000" }, 0],
  ])("with %j for %s ms", (headers, expected) => expect(freshFor(headers)).toBe(expected));

  /** Fetches three times from a server that sends `first`, and then only 304s with `later`. */
  async function revalidated(first, later = {}) {
    const asked = [];
    const { url } = await loopback(({ headers }, response) => {
      const condition = headers["if-none-match"] ?? headers["if-modified-since"];
      asked.push(condition);
      response.writeHead(condition ? 304 : 200, condition ? later : first).end("{}");
    });
    const fetched = await fetchCard(url, { previous: await fetchCard(url, { previous: await fetchCard(url) }) });
    return { ...fetched, condition: asked[2] };
  }

  test("under its first headers where a 304 does not repeat them", async () => {
    const first = { etag: '"1"', "cache-control": "max-age=9", age: "4" };
    expect(await revalidated(first)).toMatchObject({ json: {}, maxAge: 9000, condition: '"1"' });
    expect(await revalidated(first, { "cache-control": "no-cache" })).toMatchObject({ maxAge: 0 });
  });

  test("and revalidated by its date, unless that is too close to tell or it may not be stored", async () => {
    expect((await revalidated({ "last-modified": date })).condition).toBe(date);
    expect((await revalidated({ "last-modified": date, date })).condition).toBeUndefined();
    expect((await revalidated({ etag: '"1"', "cache-control": "no-store" })).condition).toBeUndefined();
  });
});

test("Retry-After counts from the response's own date, in each form of date", () => {
  expect(LATER.map((later) => retryAfter({ "retry-after": later, date }))).toEqual([37_000, 37_000, 37_000]);
  const others = ["3", "1.5", "-1", "soon 3000", date];
  expect(others.map((value) => retryAfter({ "retry-after": value }))).toEqual([3000, 1500, 0, 0, 0]);
});

describe("an event stream", () => {
  const data = [{ task: task("WORKING") }, chunk("é"), status("COMPLETED")].map((it) => `data: ${JSON.stringify(it)}`);
  const sse = (text) => answer(text, 200, { "content-type": "text/event-stream" });

  test.each([
    ["\n", 1],
    ["\r\n", 1],
    ["\r", 1],
    ["\r", 1000],
  ])("with lines that end in %j, in pieces of %d bytes, is read without waiting for more", async (end, size) => {
    const lines = ["\uFEFF: hello", ...data.flatMap((line) => [...line.replace(":{", ":\0data:{").split("\0"), ""])];
    const bytes = Buffer.from(lines.join(end) + end);
    const start = (queue) => {
      for (let at = 0; at < bytes.length; at += size) queue.enqueue(bytes.subarray(at, at + size));
    };
    const headers = { "content-type": "text/event-stream" };
    const fetch = async () => new Response(new ReadableStream({ start }), { headers });
    const client = await open({ card: cardFor(HOME), transport: () => ({ fetch }) });
    expect(await client.stream("hi").result()).toMatchObject({ state: "TASK_STATE_COMPLETED", text: "é" });
  });

  test("may name its events, and hold pings of its own", async () => {
    const text = data.map((line) => `event: ping\ndata: 2030-01-01 12:00\n\nevent: update\n${line}\n\n`).join("");
    const client = await open((await mockAgent([sse(text)])).url);
    expect(await collect(client.stream("hi"))).toHaveLength(3);
  });

  test.each([
    ["a retry field", sse(`retry: 30000\n${data[0]}\n\n`), 2],
    ["Retry-After", answer("", 429, { "retry-after": "30" }), 1],
  ])("is not asked for again sooner than %s says", async (_, step, requests) => {
    const mock = await mockAgent([step, answer(task("WORKING"))]);
    const watching = (await open(mock.url)).watch("t1", { timeout: 700 }).result();
    await expect(watching).rejects.toMatchObject({ code: "TIMED_OUT" });
    expect(mock.requests.length).toBeLessThanOrEqual(requests);
  });
});

describe("a request", () => {
  test("has no tenant where its interface has none", async () => {
    const mock = await mockAgent([answer({ tasks: [] })]);
    await collect((await open(mock.url)).list({ tenant: "other" }));
    expect(mock.requests[0].path).toBe("/tasks");
  });

  test("with a webhook is not sent to an agent that offers none", async () => {
    const mock = await mockAgent([answer({ task: task("COMPLETED") })]);
    const sending = (await open(mock.url)).send("hi", { webhook: { url: "https://hook.test" } });
    await expect(sending).rejects.toMatchObject({ code: "PUSH_NOTIFICATION_NOT_SUPPORTED", delivery: "unsent" });
  });

  test("for pages stops when they go round in a circle", async () => {
    const page = (nextPageToken) => answer({ tasks: [task("WORKING")], nextPageToken });
    const mock = await mockAgent([page("a"), page("b"), page("a"), page("")]);
    await expect(collect((await open(mock.url)).list())).rejects.toMatchObject({ code: "INVALID_ANSWER" });
  });

  test("is not made with TLS text that cannot be read", async () => {
    const refusal = { code: "INVALID_OPTION", message: expect.stringContaining("tls.ca must be the PEM text") };
    await expect(open({ card: cardFor(HOME), tls: { ca: "certs/ca.pem" } })).rejects.toMatchObject(refusal);
  });
});

describe("trusted keys", async () => {
  const key = await newKey();
  const card = await signCard(cardFor(HOME), key);

  test("revoke a key that they list twice if either entry does", async () => {
    const keys = [key.publicJwk, { ...key.publicJwk, kid: "old", revoked: true }];
    await expect(verifyCard(card, { keys })).rejects.toMatchObject({ code: "UNTRUSTED_CARD" });
  });

  test("that have been replaced verify the new signature, though the card's ETag is the same", async () => {
    const mock = await mockAgent([answer(task("WORKING"))]);
    let signer = key;
    Object.assign(mock, { card: await signCard(mock.card, signer), cardHeaders: { etag: '"1.0.0"' } });
    const client = await open(mock.url, { keys: () => ({ keys: [signer.publicJwk] }), cardMaxAge: 0 });
    signer = await newKey();
    mock.card = await signCard(cardFor(mock.url), signer);
    await expect(client.get("t1")).rejects.toMatchObject({ code: "UNTRUSTED_CARD" });
    expect((await client.get("t1")).id).toBe("t1");
  });

  test.each([
    [null, "keys must be a JWK set"],
    [{ keys: [{ ...key.publicJwk, x: undefined }] }, 'Key 1 of keys has no "x"'],
    [{ keys: [{ ...key.publicJwk, kty: "okp" }] }, 'Key 1 of keys has a "kty" that is not RSA, EC or OKP'],
    [{ keys: [key.publicJwk, { ...key.publicJwk, exp: "2030-01-01" }] }, 'Key 2 of keys has an "exp"'],
  ])("that are malformed say how (%#)", async (keys, message) => {
    await expect(open({ card, keys })).rejects.toThrow(message);
  });
});

test("an older card's url counts beside an empty list of interfaces", () => {
  const card = normalizeCard(cardFor(HOME, { supportedInterfaces: [], url: HOME }));
  expect(card.supportedInterfaces).toEqual([{ url: HOME, protocolBinding: "JSONRPC", protocolVersion: "0.3" }]);
});

test("a card with a byte-order mark is read, and one that is not JSON is refused by its line", async () => {
  const served = async (text) => fetchCard((await loopback((_, response) => response.end(text))).url);
  expect((await served('\uFEFF{\r\n\t"name": "A"\r\n}')).json).toEqual({ name: "A" });
  await expect(served('{\n// Mine\n"name": "A"}')).rejects.toThrow("line 2: invalid comment token");
  await expect(served("[".repeat(60_000))).rejects.toMatchObject({ code: "INVALID_CARD" });
});
