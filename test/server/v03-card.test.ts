import { verifyAgentCardSignature } from "@a2a-js/sdk";
import { ClientFactory } from "@a2a-js/sdk/client";
import { verifyCard } from "legate/client";
import { expect, test, vi } from "vitest";
import { protocolsSchema } from "../../src/config/protocol.js";
import { readCard } from "../../src/protocol/read.js";
import { createIssuer } from "../support/issuer.js";
import { BOTH, legate } from "../support/v03.js";

// The official verifier logs each signature that is for another reading of the card.
vi.spyOn(console, "debug").mockImplementation(() => {});

const cardAt = ({ url }, headers = {}) => fetch(`${url}/.well-known/agent-card.json`, { headers });
const CURRENT = { "a2a-version": "1.0" };

test("a request for 1.0 gets only 1.0's fields, with a 0.3 interface last if protocols lists it", async () => {
  const { server } = await legate({ protocols: BOTH });
  const card = await (await cardAt(server, CURRENT)).json();
  expect(readCard(card)).toEqual(card);
  expect(card.supportedInterfaces.map(({ protocolVersion }) => protocolVersion)).toEqual(["1.0", "1.0", "0.3"]);
});

test("serving 0.3 by default changes nothing that a peer pins", async () => {
  const issuer = await createIssuer();
  const settings = { issuer, publicUrl: "https://agent.example.com" };
  const cards = [];
  for (const protocols of [["1.0"], undefined]) {
    const { server } = await legate({ ...settings, protocols });
    const { signatures: _, ...card } = await (await cardAt(server, CURRENT)).json();
    cards.push(card);
  }
  expect(cards[1]).toEqual(cards[0]);
});

test("the card is also at the path that was used before 0.3", async () => {
  const { server } = await legate();
  const legacy = await fetch(`${server.url}/.well-known/agent.json`);
  expect(await legacy.json()).toEqual(await (await cardAt(server)).json());
});

test.each([
  [true, 1],
  [false, 0],
])("with card.securityRequirements %s, Go clients cause %i hint in the log", async (securityRequirements, hints) => {
  const { server } = await legate({ card: { securityRequirements } });
  for (const agent of ["curl/8", "Go-http-client/1.1", "Go-http-client/2.0"])
    await cardAt(server, { "user-agent": agent });
  expect(server.logs.filter((line) => line.includes("card.securityRequirements: false"))).toHaveLength(hints);
});

test("a request with no version gets 0.3's fields too, under the same signature", async () => {
  const { server } = await legate();
  const [both, current] = [await (await cardAt(server)).json(), await (await cardAt(server, CURRENT)).json()];
  expect(both).toMatchObject({
    protocolVersion: "0.3.0",
    url: `${server.url}/rpc`,
    preferredTransport: "JSONRPC",
    supportsAuthenticatedExtendedCard: true,
  });
  for (const scheme of Object.values(both.securitySchemes)) expect(scheme.type).toBeTypeOf("string");
  expect(both.security.flatMap(Object.keys)).toEqual(Object.keys(both.securitySchemes));
  const keys = await (await fetch(`${server.url}/.well-known/jwks.json`)).json();
  expect(await verifyCard(both, keys)).toEqual(await verifyCard(current, keys));
});

test("the official 1.0 SDK finds its own interface, and verifies either form", async () => {
  const { server } = await legate();
  const client = await new ClientFactory().createFromUrl(server.url);
  expect(client.protocolVersion).toBe("1.0");
  const { keys } = await (await fetch(`${server.url}/.well-known/jwks.json`)).json();
  const verify = verifyAgentCardSignature(async () => keys[0]);
  for (const headers of [{}, CURRENT]) {
    const card = await (await cardAt(server, headers)).json();
    await expect(verify(card)).resolves.toBeUndefined();
  }
});

test("a cache can tell the two forms apart", async () => {
  const { server } = await legate();
  const { headers } = await cardAt(server);
  const cached = { "if-none-match": headers.get("etag") };
  expect(headers.get("vary")).toContain("a2a-version");
  expect((await cardAt(server, cached)).status).toBe(304);
  expect((await cardAt(server, { ...cached, ...CURRENT })).status).toBe(200);
});

test("protocols takes versions as YAML reads them, and always has 1.0", () => {
  expect(protocolsSchema.parse([1, 0.3])).toEqual(["1.0", "0.3"]);
  expect(() => protocolsSchema.parse(["0.3"])).toThrow("must include");
});
