import { verifyAgentCardSignature } from "@a2a-js/sdk";
import { ClientFactory } from "@a2a-js/sdk/client";
import { verifyCard } from "legate/client";
import { expect, test, vi } from "vitest";
import { readCard } from "../../src/protocol/read.js";
import { protocolsSchema } from "../../src/server/config/card.js";
import { legate } from "./support.js";

// The official verifier logs each signature that is for another reading of the card.
vi.spyOn(console, "debug").mockImplementation(() => {});

const cardAt = ({ url }, headers = {}) => fetch(`${url}/.well-known/agent-card.json`, { headers });
const CURRENT = { "a2a-version": "1.0" };

test("a request for 1.0 gets only 1.0's fields, with the 0.3 interface last", async () => {
  const { server } = await legate();
  const card = await (await cardAt(server, CURRENT)).json();
  expect(readCard(card)).toEqual(card);
  expect(card.supportedInterfaces.map(({ protocolVersion }) => protocolVersion)).toEqual(["1.0", "1.0", "0.3"]);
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
  expect(protocolsSchema.parse(undefined)).toEqual(["1.0"]);
  expect(protocolsSchema.parse([1, 0.3])).toEqual(["1.0", "0.3"]);
  expect(() => protocolsSchema.parse(["0.3"])).toThrow("must include");
});
