import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { parseResponseJson } from "../../src/protocol/exact-numbers.js";
import { answer, mockAgent, open, task } from "../support/mock-agent.js";
import { message } from "../support/rest.js";
import { host } from "../support/server.js";
import { NO_AGENTS } from "../support/upstream.js";
import { ALL_BINDINGS, wireCaller } from "../support/wire.js";

const ORDER = "9007199254740993";

describe("the parser of answers", () => {
  const parse = (text) => parseResponseJson(text, 64);

  test("keeps every digit of any whole number", () => {
    const wholes = fc.array(fc.oneof(fc.bigInt({ min: -(2n ** 55n), max: 2n ** 55n }), fc.bigInt()));
    const written = (value) => (typeof value === "string" ? value : value.toLocaleString("en", { useGrouping: false }));
    const kept = (numbers) => void expect(parse(`[${numbers.join(" ,\n")}]`).map(written)).toEqual(numbers.map(String));
    fc.assert(fc.property(wholes, kept), { seed: 1 });
  });

  test("changes nothing that JavaScript wrote, whatever its strings hold", () => {
    const pieces = fc.array(fc.constantFrom('"', "\\", ":", ORDER)).map((parts) => parts.join(""));
    const values = fc.array(fc.oneof(fc.jsonValue(), pieces, fc.double({ min: 1e15, max: 1e22, noNaN: true })));
    const same = (value) => void expect(parse(JSON.stringify(value))).toEqual(JSON.parse(JSON.stringify(value)));
    fc.assert(fc.property(values, same), { seed: 1, numRuns: 300 });
  });

  test.each([ORDER, `-${ORDER}`, `${ORDER}.0`, "12345678901234567.89", "9".repeat(400)])("quotes %s", (literal) => {
    expect([parse(literal), parse(`{"a":${literal}}`)]).toEqual([literal, { a: literal }]);
  });

  test.each(["9007199254740992", `1${"0".repeat(30)}`, "0.10000000000000001", `${ORDER}e3`])("leaves %s", (literal) => {
    expect(parse(`[${literal}]`)).toEqual([Number(literal)]);
  });

  test("does not make invalid JSON valid", () => {
    expect(() => parse(`{"a":1,${ORDER}:2}`)).toThrow("not valid JSON");
  });
});

async function orders() {
  const run = vi.fn((input) => input);
  const find = { description: "Finds an order", effect: "read", input: z.object({ order: z.unknown() }), run };
  const server = await host({ find }, { ...ALL_BINDINGS, protocols: ["1.0", "0.3"], mcp: { endpoint: true } });
  return { run, server, authorization: `Bearer ${await server.issuer.token()}` };
}

describe("a request with a number that would be rounded is refused by field", () => {
  const data = { order: "NUMBER" };
  const rpc = (method, params) => ({ jsonrpc: "2.0", id: 1, method, params });
  const v03 = { kind: "message", messageId: "m", role: "user", parts: [{ kind: "data", data }] };

  test.each([
    ["HTTP+JSON", "/message:send", "1.0", { message: message({ data }) }],
    ["JSON-RPC", "/rpc", "1.0", rpc("SendMessage", { message: message({ data }) })],
    ["A2A 0.3", "/rpc", "0.3", rpc("message/send", { message: v03 })],
    ["MCP", "/mcp", "1.0", rpc("tools/call", { name: "find", arguments: data })],
  ])("on %s", async (_, path, version, request) => {
    const { run, server, authorization } = await orders();
    const headers = { authorization, "a2a-version": version, "content-type": "application/json" };
    const body = JSON.stringify(request).replace('"NUMBER"', ORDER);
    const { error } = await (await fetch(server.url + path, { method: "POST", headers, body })).json();
    expect(error.message).toMatch(/\.order must be .* as a string/);
    expect(run).not.toHaveBeenCalled();
  });

  test("on gRPC, where its sender has rounded it already", async () => {
    const caller = await wireCaller((await orders()).server, "GRPC");
    await expect(caller.send({ data: { order: Number(ORDER) } })).rejects.toThrow("message.parts[0].data.order must");
    for (const order of [Number.MAX_SAFE_INTEGER, 6.02e23])
      expect((await caller.send({ data: { order } })).artifacts[0].parts[0].data).toEqual({ order });
  });

  test("in text that is read as JSON", async () => {
    const caller = await (await orders()).server.as();
    await expect(caller.send(`{"order": ${ORDER}}`)).rejects.toThrow(/message.text.order: .* as a string/);
  });
});

describe("an answer keeps such a number's digits", () => {
  const done = task("COMPLETED", { artifacts: [{ artifactId: "a", parts: [{ data: { order: "NUMBER" } }] }] });
  const body = JSON.stringify({ task: done }).replace('"NUMBER"', ORDER);
  const event = answer(`data: ${body}\n\n`, 200, { "content-type": "text/event-stream" });

  test("in the client, sent or streamed", async () => {
    const client = await open((await mockAgent([answer(body), event])).url);
    const results = [await client.send("hi"), await client.stream("hi").result()];
    expect(results.map(({ data }) => data)).toEqual([{ order: ORDER }, { order: ORDER }]);
  });

  test("through the gateway", async () => {
    const { url } = await mockAgent([answer(body)], { capabilities: {} });
    const peers = { desk: { url, effect: "read", unsigned: true } };
    const caller = await (await host(NO_AGENTS, { peers, gateway: { desk: {} } })).as();
    expect((await caller.send()).artifacts[0].parts[0].data).toEqual({ order: ORDER });
  });
});
