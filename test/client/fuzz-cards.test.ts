import fc from "fast-check";
import { connect, normalizeCard, verifyCard } from "legate/client";
import { expect, test } from "vitest";
import { examine } from "../../src/check/examine.js";
import { describeSchemes } from "../../src/check/profile.js";
import { signCard } from "../../src/keys/card-signature.js";
import { createChange, createPin, diffCards } from "../../src/peers/pin.js";
import { loopback } from "../support/loopback.js";
import { answer, at, cardFor } from "../support/mock-agent.js";
import { newKey } from "../support/peers.js";
import { ACCIDENT, codeOf, outcomes, spoiledJson, spoiledText } from "./fuzz.js";

const HOME = "http://127.0.0.1:1";
const flow = { tokenUrl: "https://login.test/token", scopes: { read: "Reads" } };

const current = (url) =>
  cardFor(url, {
    supportedInterfaces: [at(url, "HTTP+JSON", { tenant: "acme" }), at(`${url}/rpc`, "JSONRPC")],
    provider: { url: "https://acme.test", organization: "Acme" },
    capabilities: { extendedAgentCard: true, extensions: [{ uri: "urn:x", required: true, params: { n: 1.5 } }] },
    securitySchemes: {
      key: { apiKeySecurityScheme: { location: "header", name: "x-key" } },
      login: { oauth2SecurityScheme: { flows: { clientCredentials: flow } } },
      held: { scheme: { $case: "httpAuthSecurityScheme", value: { scheme: "Bearer" } } },
    },
    securityRequirements: [{ schemes: { login: { list: ["read"] } } }],
  });

const older = (url) =>
  cardFor(url, {
    supportedInterfaces: undefined,
    protocolVersion: "0.3.0",
    url,
    preferredTransport: "JSONRPC",
    additionalInterfaces: [{ url: `${url}/v1`, transport: "HTTP+JSON" }],
    supportsAuthenticatedExtendedCard: true,
    securitySchemes: {
      key: { type: "apiKey", in: "header", name: "x-key" },
      login: { type: "oauth2", flows: { clientCredentials: flow, password: flow } },
    },
    security: [{ login: ["read"] }, { key: [] }],
  });

const cards = spoiledJson(current(HOME), older(HOME));
const key = await newKey();
const trusted = { keys: [key.publicJwk] };
const signed = await signCard(normalizeCard(current(HOME)), key);

test("a served card connects or is refused with a code", async () => {
  const texts = spoiledText(current(HOME), older(HOME));
  const seen = await outcomes(texts, 1500, (text) => {
    const request = async () => ({ status: 200, headers: {}, body: new TextEncoder().encode(text) });
    const connecting = connect(HOME, { transport: () => ({ request }), protocols: ["1.0", "0.3"] });
    return codeOf(connecting, { delivery: "unsent" });
  });
  expect(seen).toEqual(expect.arrayContaining(["OK", "INVALID_CARD", "NO_INTERFACE"]));
  expect(seen).not.toContain("UNTRUSTED_CARD");
});

test("a card that is read has one normal form, and a pin that survives being stored", async () => {
  const pinned = createPin(undefined, { url: HOME, card: normalizeCard(current(HOME)) });
  const seen = await outcomes(cards, 1500, async (json) => {
    if ((await codeOf((async () => normalizeCard(json))())) !== "OK") return "refused";
    const card = normalizeCard(json);
    expect(normalizeCard(card)).toEqual(card);
    expect(describeSchemes(card).join()).not.toContain("[object");
    const difference = diffCards(pinned, { url: HOME, card });
    expect(createChange(difference).id).toBe(createChange(JSON.parse(JSON.stringify(difference))).id);
    const stored = JSON.parse(JSON.stringify(createPin(pinned, { url: HOME, card })));
    expect(diffCards(stored, { url: HOME, card })).toEqual([]);
    return difference.length > 0 ? "changed" : "same";
  });
  expect(seen.sort()).toEqual(["changed", "refused", "same"]);
});

test("a signed card that was altered is refused, or gives exactly what was signed", async () => {
  const { card } = await verifyCard(signed, trusted);
  const seen = await outcomes(spoiledJson(signed), 400, async (json) => {
    const verifying = verifyCard(json, trusted);
    const code = await codeOf(verifying);
    if (code === "OK") expect((await verifying).card).toEqual(card);
    return code;
  });
  expect(seen).toContain("UNTRUSTED_CARD");
});

test("a spoiled key set or protected header verifies or is refused with a code", async () => {
  const headers = spoiledJson({ alg: "EdDSA", kid: key.kid, typ: "JOSE", crit: ["b64"], b64: true }).map((header) => ({
    ...signed,
    signatures: [{ ...signed.signatures[0], protected: Buffer.from(JSON.stringify(header)).toString("base64url") }],
  }));
  const sets = spoiledJson({ set: { keys: [{ ...key.publicJwk, nbf: 1, exp: 2 ** 35, revoked: false }] } });
  const inputs = fc.oneof(
    headers.map((card) => [card, trusted]),
    sets.map(({ set }) => [signed, set]),
  );
  const seen = await outcomes(inputs, 600, ([card, keys]) => codeOf(verifyCard(card, keys)));
  expect(seen.sort()).toEqual(["INVALID_OPTION", "OK", "UNTRUSTED_CARD"]);
});

test("an agent with a spoiled card and spoiled answers is examined to the end", async () => {
  let [card, body] = [{}, ""];
  const mock = await loopback(({ url }, response) =>
    (url.endsWith("agent-card.json") ? answer(card) : answer(body, 404))(response),
  );
  const error = { error: { code: 404, message: "Gone", details: [{ "@type": "x", reason: "TASK_NOT_FOUND" }] } };
  const samples = [{ ...current(mock.url), signatures: signed.signatures }, older(mock.url)];
  const seen = await outcomes(fc.tuple(spoiledJson(...samples), spoiledText(error)), 120, async (input) => {
    [card, body] = input;
    const findings = await examine(mock.url, { connection: {} });
    for (const { saw } of findings) expect(saw).not.toMatch(ACCIDENT);
    return findings.some(({ check }) => check === "interface.answers");
  });
  expect(seen.sort()).toEqual([false, true]);
});
