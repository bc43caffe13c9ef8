/** Cards with mistakes in fields that only describe the agent, and in fields that decide where and how it is called. */
import fc from "fast-check";
import { connect, normalizeCard } from "legate/client";
import { describe, expect, test } from "vitest";
import { examine } from "../../src/check/examine.js";
import { relayAgent } from "../../src/gateway/relay/agent.js";
import { diffCards } from "../../src/peers/pin.js";
import { readCard } from "../../src/protocol/read.js";
import { loopback } from "../support/loopback.js";
import { answer, at, cardFor, mockAgent, open, task } from "../support/mock-agent.js";
import { guarded } from "../support/upstream.js";

const HOME = "https://agent.example.com";
const requirements = [{ schemes: { login: { list: ["read"] } } }];
const flow = { tokenUrl: `${HOME}/token`, scopes: { read: "Reads" } };
const modes = { inputModes: ["text/plain"], outputModes: ["text/plain"] };

const FULL = cardFor(HOME, {
  supportedInterfaces: [at(HOME, "JSONRPC", { tenant: "acme" })],
  provider: { url: "https://acme.example.com", organization: "Acme" },
  documentationUrl: `${HOME}/docs`,
  iconUrl: `${HOME}/icon.png`,
  capabilities: {
    streaming: true,
    pushNotifications: true,
    extendedAgentCard: true,
    extensions: [{ uri: "urn:example", description: "An example", required: true, params: {} }],
  },
  securitySchemes: {
    key: { apiKeySecurityScheme: { description: "A key", location: "header", name: "x-key" } },
    login: { oauth2SecurityScheme: { description: "A login", flows: { clientCredentials: flow } } },
  },
  securityRequirements: requirements,
  skills: [
    {
      id: "find",
      name: "Find",
      description: "Finds",
      tags: ["a"],
      examples: ["b"],
      ...modes,
      securityRequirements: requirements,
    },
  ],
  signatures: [{ protected: "e30", signature: "AA" }],
});

const paths = (value, path = []) =>
  typeof value === "object"
    ? Object.entries(value).flatMap(([key, child]) => [[...path, key], ...paths(child, [...path, key])])
    : [];

// Stated apart from the product's table, so that every field of FULL is held to one side or the other.
const DESCRIBES =
  /^(name|version|provider|documentationUrl|iconUrl|capabilities|default|skills\.0\.(name|tags|examples|\w+Modes))|description$|\.scopes/;
const describing = paths(FULL).filter((path) => DESCRIBES.test(path.join(".")));
const deciding = paths(FULL).filter((path) => !DESCRIBES.test(path.join(".")));

const valueAt = (json, path) => path.reduce((owner, key) => owner?.[key], json);

function changed(changes) {
  const json = JSON.parse(JSON.stringify(FULL));
  for (const [path, value] of changes) {
    const owner = valueAt(json, path.slice(0, -1));
    if (owner && typeof owner === "object") owner[path.at(-1)] = value;
  }
  return JSON.parse(JSON.stringify(json));
}

const kind = (value) => (Array.isArray(value) ? "list" : typeof value);
const anything = fc.oneof(
  fc.constantFrom(undefined, null, "", "true", 0, 2.5, false, [], {}),
  fc.jsonValue({ maxDepth: 2 }),
);
const mistakes = fc.array(fc.tuple(fc.constantFrom(...describing), anything), { maxLength: 5 });
const wrongType = (candidates) =>
  fc
    .tuple(fc.constantFrom(...candidates), fc.constantFrom("text", 7, true, [7], { a: 7 }))
    .filter(([path, value]) => kind(value) !== kind(valueAt(FULL, path)));
const RUNS = { seed: 16, numRuns: 500 };

describe("mistakes in fields that describe", () => {
  test("leave a valid card that is called and pinned as before, and that the gateway can serve", async () => {
    const pinned = { url: HOME, card: normalizeCard(FULL) };
    await fc.assert(
      fc.asyncProperty(mistakes, async (changes) => {
        const client = await connect(HOME, { card: changed(changes), transport: () => ({}) });
        const { card } = client;
        expect(client.interface).toEqual(FULL.supportedInterfaces[0]);
        expect(readCard(card)).toEqual(card);
        expect(diffCards(pinned, { url: HOME, card })).toEqual([]);
        expect(card.skills).toMatchObject([{ id: "find", securityRequirements: requirements }]);
        expect(relayAgent("desk", card, { effect: "read" }, undefined).upstream.skills).toHaveLength(1);
      }),
      RUNS,
    );
  });

  test("are each reported by the field's name, and a correct card has none", () => {
    const reported = (json) => {
      const problems = [];
      normalizeCard(json, { onSlip: (slip) => problems.push(slip) });
      return problems.map(({ field }) => field.replace(/\[(\d+)\]/g, ".$1"));
    };
    expect(reported(FULL)).toEqual([]);
    fc.assert(
      fc.property(wrongType(describing), (change) => {
        expect(reported(changed([change]))).toContain(change[0].join("."));
      }),
      RUNS,
    );
  });
});

test("a value of the wrong type in a field that decides is refused, whatever else is wrong", () => {
  // A requirement's scopes may be a bare list, and a version may be a number.
  const tolerated = ([path, value]) =>
    (path.at(-1) === "protocolVersion" && value === 7) || (path.at(-1) === "login" && kind(value) === "list");
  const faults = wrongType(deciding).filter((change) => !tolerated(change));
  fc.assert(
    fc.property(mistakes, faults, (changes, fault) => {
      const refusal = new RegExp(`not valid: ${fault[0][0]}.*set card to a corrected copy`);
      expect(() => normalizeCard(changed([...changes, fault]))).toThrow(refusal);
    }),
    RUNS,
  );
});

test.each([
  ["an empty version", () => ({ version: "" }), "version is required"],
  ["no capabilities", () => ({ capabilities: undefined }), "capabilities is required"],
  ["a list as its capabilities", () => ({ capabilities: ["chat"] }), "capabilities must be an object"],
  [
    "no version on its interface",
    (url) => ({ supportedInterfaces: [{ url, protocolBinding: "HTTP+JSON" }] }),
    "supportedInterfaces[0].protocolVersion is required",
  ],
  [
    "the version v1",
    (url) => ({ supportedInterfaces: [at(url, "HTTP+JSON", { protocolVersion: "v1" })] }),
    'supportedInterfaces[0].protocolVersion must be "1.0", not "v1"',
  ],
  [
    "a binding named REST",
    (url) => ({ supportedInterfaces: [at(url, "REST")] }),
    'supportedInterfaces[0].protocolBinding must be "HTTP+JSON", not "REST"',
  ],
])("an agent whose card has %s is called, and legate check reports it", async (_, changes, saw) => {
  const mock = await mockAgent([answer(task("WORKING"))]);
  mock.card = cardFor(mock.url, changes(mock.url));
  expect((await (await open(mock.url)).get("t1")).id).toBe("t1");
  const findings = await examine(mock.url, { connection: {} });
  expect(findings.filter(({ check }) => check === "card.shape")).toMatchObject([{ level: "fault", saw }]);
});

test("legate check reports a mistake in an answer, once", async () => {
  const status = { state: "TASK_STATE_WORKING", timestamp: "2030-01-31T12:00:00" };
  const { url } = await loopback((request, response) => {
    const [, folder, id] = request.url.split(/[/:]/);
    answer(folder === ".well-known" ? cardFor(url) : task("WORKING", { id, status }))(response);
  });
  const findings = await examine(url, { connection: {} });
  expect(findings.filter(({ check }) => check === "answers.fields")).toMatchObject([
    { level: "warning", saw: expect.stringContaining("TaskStatus.timestamp") },
  ]);
});

test("an interface with no version has the card's", () => {
  const card = cardFor(HOME, { protocolVersion: "0.3.0", supportedInterfaces: [{ url: HOME, transport: "JSON-RPC" }] });
  expect(normalizeCard(card).supportedInterfaces).toEqual([at(HOME, "JSONRPC", { protocolVersion: "0.3" })]);
});

test("the gateway serves and signs a card for an agent whose own has mistakes", async () => {
  const card = {
    version: "",
    description: "Cut inside \ud83d",
    defaultInputModes: "text",
    provider: { organization: "A" },
  };
  const { server } = await guarded({ card });
  const keys = await (await fetch(`${server.url}/.well-known/jwks.json`)).json();
  const client = await open(server.url, { keys, token: await server.issuer.token() });
  expect([client.card.description, (await client.send("hi")).text]).toEqual(["Cut inside \ufffd", "echo hi"]);
});

test("an empty list is read as an empty map, as PHP writes one, and a list with items is refused", () => {
  const slips = [];
  const written = cardFor(HOME, { securitySchemes: [], security: [[]] });
  expect(normalizeCard(written, { onSlip: (slip) => slips.push(slip) })).toEqual(
    normalizeCard({ ...written, securitySchemes: {}, security: [{}] }),
  );
  expect(slips).toEqual([{ field: "securitySchemes", problem: "must be an object" }]);
  const withTls = (mtlsSecurityScheme) => cardFor(HOME, { securitySchemes: { tls: { mtlsSecurityScheme } } });
  expect(normalizeCard(withTls([]))).toEqual(normalizeCard(withTls({})));
  expect(() => normalizeCard({ ...written, securitySchemes: [{ type: "http" }] })).toThrow("securitySchemes");
});
