import { connect, fetchCard, normalizeCard, verifyCard } from "legate/client";
import { describe, expect, test } from "vitest";
import { selectInterface } from "../../src/client/discovery/select.js";
import { signCard } from "../../src/keys/card-signature.js";
import { generateSigningJwk, importSigningKey } from "../../src/keys/signing-key.js";
import { advance } from "../support/identity.js";
import { loopback } from "../support/loopback.js";
import { answer, at, cardFor, mockAgent, open, task } from "../support/mock-agent.js";

const HOME = "https://agent.example.com";
const card = (changes) => cardFor(HOME, changes);
const older = (changes) => card({ supportedInterfaces: undefined, ...changes });

describe("a card is read", () => {
  test("in the shape of 0.2 and 0.3", () => {
    const read = normalizeCard(
      older({
        protocolVersion: "0.2.9",
        url: HOME,
        additionalInterfaces: [
          { url: HOME, transport: "JSONRPC" },
          { url: `${HOME}/grpc`, transport: "grpc" },
        ],
        supportsAuthenticatedExtendedCard: true,
      }),
    );
    const version = { protocolVersion: "0.2" };
    expect(read.supportedInterfaces).toEqual([at(HOME, "JSONRPC", version), at(`${HOME}/grpc`, "GRPC", version)]);
    expect(read.capabilities.extendedAgentCard).toBe(true);
  });

  const key = { apiKeySecurityScheme: { location: "header", name: "X-Key" } };
  const flow = { tokenUrl: `${HOME}/token`, scopes: { read: "Read" } };
  const oauth = { oauth2SecurityScheme: { flows: { clientCredentials: flow } } };
  test.each([
    [key, key],
    [{ type: "apiKey", in: "header", name: "X-Key" }, key],
    [{ type: "apiKey", location: "header", name: "X-Key" }, key],
    [{ type: "httpAuth", scheme: "Bearer" }, { httpAuthSecurityScheme: { scheme: "Bearer" } }],
    [{ type: "mutualTLS" }, { mtlsSecurityScheme: {} }],
    [{ type: "oauth2", flows: { password: flow, clientCredentials: flow } }, oauth],
    [
      {
        scheme: {
          $case: "oauth2SecurityScheme",
          value: { flows: { flow: { $case: "clientCredentials", value: flow } } },
        },
      },
      oauth,
    ],
  ])("with the scheme %j", (main, expected) => {
    expect(normalizeCard(card({ securitySchemes: { main } })).securitySchemes).toEqual({ main: expected });
  });

  const required = [{ schemes: { main: { list: ["read"] } } }];
  test.each([
    { securityRequirements: required },
    { securityRequirements: [{ schemes: { main: ["read"] } }] },
    { securityRequirements: [{ main: ["read"] }] },
    { security: [{ main: ["read"] }] },
  ])("with the requirements %j, on the card or a skill", (given) => {
    const read = normalizeCard(card({ ...given, skills: [{ ...card({}).skills[0], ...given }] }));
    expect([read.securityRequirements, read.skills[0].securityRequirements]).toEqual([required, required]);
  });

  test.each([
    [older({ url: "" }), /names no address/],
    [older({}), /names no address/],
    [card({ supportedInterfaces: [at(7)] }), /url must be a string/],
    [card({ skills: [{ name: "x" }] }), /skills\[0\].id is required/],
    [[], /not a JSON object/],
  ])("or refused with its reason (%#)", (json, reason) => {
    expect(() => normalizeCard(json)).toThrow(reason);
  });
});

describe("the interface", () => {
  const select = (supportedInterfaces, named = HOME) =>
    selectInterface(card({ supportedInterfaces }), { bindings: ["JSONRPC", "GRPC"], origins: [new URL(named)] }).url
      .href;

  test("is the first that the client supports and may reach", () => {
    const unusable = [
      at(HOME, "SOAP"),
      at(HOME, "JSONRPC", { protocolVersion: "0.3" }),
      at("https://x.example", "JSONRPC"),
    ];
    expect(select([...unusable, at(`${HOME}/a`, "JSONRPC"), at(`${HOME}/b`, "JSONRPC")])).toBe(`${HOME}/a`);
  });

  test.each([
    [at(HOME, "JSONRPC", { protocolVersion: "0.1" }), /needs A2A 1.0.*"JSONRPC 0.1"/],
    [at("http://agent.example.com", "JSONRPC"), /did not name/],
    [at(`${HOME}:8443`, "JSONRPC"), /did not name/],
    [at(`${HOME}@other.example`, "JSONRPC"), /without credentials/],
    [at("other.example:443", "GRPC"), /did not name/],
    [at("unix:///run/agent.sock", "GRPC"), /host:port/],
  ])("is never %j", (entry, reason) => {
    expect(() => select([entry])).toThrow(reason);
  });

  test.each([
    ["agent.example.com:50051", HOME, `${HOME}:50051/`],
    ["http://agent.example.com:50051", HOME, `${HOME}:50051/`],
    ["localhost:443", "http://localhost:1", "http://localhost:443/"],
    ["https://[::1]:2", "http://[::1]:1", "https://[::1]:2/"],
    ["http://localhost:2", "https://localhost:1", "https://localhost:2/"],
  ])("at the gRPC address %s, named by %s, is %s", (address, named, expected) => {
    expect(select([at(address, "GRPC")], named)).toBe(expected);
  });
});

describe("a card comes", () => {
  test("from the well-known path under an address, or from the file that is named", async () => {
    const { url } = await loopback((request, response) => response.end(`\uFEFF"${request.url}"`));
    expect((await fetchCard(`${url}/agents/a/`)).json).toBe("/agents/a/.well-known/agent-card.json");
    expect((await fetchCard(`${url}/card.json`)).json).toBe("/card.json");
  });

  test.each([404, 403, 405])("from the older path, where the well-known one answers %i", async (code) => {
    const { url } = await loopback((request, response) =>
      request.url === "/a/.well-known/agent.json" ? response.end('"card"') : response.writeHead(code).end(),
    );
    expect((await fetchCard(`${url}/a`)).json).toBe("card");
    await expect(fetchCard(`${url}/b`)).rejects.toThrow(`/b/.well-known/agent-card.json answered with HTTP ${code}`);
  });

  test("from the older path, where every other path has a web page", async () => {
    const { url } = await loopback((request, response) =>
      response.end(request.url === "/a/.well-known/agent.json" ? '"card"' : "<!doctype html>"),
    );
    expect((await fetchCard(`${url}/a`)).json).toBe("card");
    await expect(fetchCard(`${url}/b`)).rejects.toThrow("/b/.well-known/agent-card.json answered with a web page");
  });

  test("from the configuration or a registry, with nothing fetched", async () => {
    const mock = await mockAgent([answer(task("WORKING"))]);
    await (await open({ card: mock.card })).get("t1");
    await (await open(mock.url, { card: async () => mock.card })).get("t1");
    expect([mock.requests.length, mock.cardRequests.length]).toEqual([2, 0]);
  });

  test("never over plain HTTP from beyond loopback", async () => {
    const transport = () => expect.unreachable();
    await expect(connect("http://agent.example.com", { transport })).rejects.toMatchObject({ code: "INSECURE_URL" });
  });

  test("again once it is too old, whatever its server allows", async () => {
    const mock = await mockAgent([answer(task("WORKING"))]);
    mock.cardHeaders = { etag: '"1"', "cache-control": "max-age=86400" };
    const client = await open(mock.url);
    await client.get("t1");
    advance(301_000);
    await Promise.all([client.get("t1"), client.get("t1")]);
    expect(mock.cardRequests.map(({ headers }) => headers["if-none-match"])).toEqual([undefined, '"1"']);
  });
});

describe("a signed card", async () => {
  const newKey = async () => importSigningKey({ ...(await generateSigningJwk()), kid: "k1" });
  const [key, impostor] = [await newKey(), await newKey()];
  const keys = { keys: [key.publicJwk] };
  const signed = await signCard(card({}), key);

  test("names its signer, and keeps only what was signed", async () => {
    const verified = await verifyCard({ ...signed, security: [{ added: [] }] }, keys);
    expect(verified).toEqual({ card: card({}), signer: { kid: "k1", thumbprint: key.thumbprint } });
  });

  test.each([
    ["no signature", card({}), keys],
    ["a moved endpoint", { ...signed, supportedInterfaces: [at(`${HOME}/moved`)] }, keys],
    ["a revoked key", signed, { keys: [{ ...key.publicJwk, revoked: true }] }],
    ["an expired key", signed, { keys: [{ ...key.publicJwk, exp: 1 }] }],
  ])("is refused with %s", async (_, card, keys) => {
    await expect(connect({ card, keys })).rejects.toMatchObject({ code: "UNTRUSTED_CARD", delivery: "unsent" });
  });

  test("is refused with a swapped key, which is not fetched", async () => {
    const published = await loopback((_, response) => answer({ keys: [impostor.publicJwk] })(response));
    const mock = await mockAgent();
    mock.card = await signCard(mock.card, impostor, { jku: published.url });
    await expect(connect(mock.url, { keys })).rejects.toMatchObject({ code: "UNTRUSTED_CARD" });
    expect(published.seen.requests).toBe(0);
  });

  test("stops a connected client once its key is revoked", async () => {
    const mock = await mockAgent([answer(task("WORKING"))]);
    mock.card = await signCard(mock.card, key);
    let revoked = false;
    const client = await open(mock.url, { keys: () => ({ keys: [{ ...key.publicJwk, revoked }] }) });
    expect(client.signer.kid).toBe("k1");
    revoked = true;
    advance(301_000);
    await expect(client.send("hi")).rejects.toMatchObject({ code: "UNTRUSTED_CARD", delivery: "unsent" });
    expect(mock.requests).toEqual([]);
  });
});
