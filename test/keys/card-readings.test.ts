/** Cards that other software signed, each over the exact text that it signs. */
import { FlattenedSign } from "jose";
import { verifyCard } from "legate/client";
import { describe, expect, test } from "vitest";
import { verifyCard as verifySignature } from "../../src/keys/card-signature.js";
import { cardFor } from "../support/mock-agent.js";
import { newKey } from "../support/peers.js";

const key = await newKey();
const trusted = { keys: [key.publicJwk] };

async function signedOver(text, card) {
  const { protected: header, signature } = await new FlattenedSign(new TextEncoder().encode(text))
    .setProtectedHeader({ alg: "EdDSA", kid: key.kid })
    .sign(key.privateKey);
  return { ...card, signatures: [{ protected: header, signature }] };
}

describe("a card that version 0.3 of the Python SDK signed", async () => {
  const card = {
    name: "Café",
    description: "",
    version: "1",
    url: "https://cafe.example.com",
    protocolVersion: "0.3.0",
    preferredTransport: "JSONRPC",
    capabilities: { streaming: false, extensions: [{ uri: "urn:x", params: { max: 2 } }] },
    defaultInputModes: ["text"],
    defaultOutputModes: [],
    skills: [],
    securitySchemes: { key: { type: "apiKey", in: "header", name: "k" }, token: { type: "http", scheme: "bearer" } },
    security: [{ token: ["read"] }],
  };
  const text =
    '{"capabilities":{"extensions":[{"params":{"max":2},"uri":"urn:x"}],"streaming":false},"defaultInputModes":["text"],"name":"Caf\\u00e9","security":[{"token":["read"]}],"securitySchemes":{"key":{"in":"header","name":"k"},"token":{"scheme":"bearer"}},"url":"https://cafe.example.com","version":"1"}';
  const signed = await signedOver(text, card);

  test("verifies, with the defaults that were left out", async () => {
    expect((await verifyCard(signed, trusted)).card).toMatchObject({
      supportedInterfaces: [{ url: card.url, protocolBinding: "JSONRPC", protocolVersion: "0.3" }],
      securitySchemes: {
        key: { apiKeySecurityScheme: { location: "header", name: "k" } },
        token: { httpAuthSecurityScheme: { scheme: "bearer" } },
      },
    });
  });

  test.each([
    { protocolVersion: "1.0" },
    { preferredTransport: "GRPC" },
    { url: "https://other.example.com" },
    { securitySchemes: { ...card.securitySchemes, token: { type: "mutualTLS", scheme: "bearer" } } },
  ])("is refused once it has %j", async (change) => {
    await expect(verifyCard({ ...signed, ...change }, trusted)).rejects.toMatchObject({ code: "UNTRUSTED_CARD" });
  });

  test("does not gain an empty requirement, which the signature cannot cover", async () => {
    const padded = await verifyCard({ ...signed, security: [...card.security, {}] }, trusted);
    expect(padded).toEqual(await verifyCard(signed, trusted));
  });
});

test("a signature as in the specification's example verifies: absent required fields are not added", async () => {
  const card = { name: "A", description: "", capabilities: { streaming: false, extensions: [] }, skills: [] };
  const text = '{"capabilities":{"streaming":false},"description":"","name":"A","skills":[]}';
  expect((await verifySignature(await signedOver(text, card), trusted)).card).toEqual(JSON.parse(text));
});

test.each([{ description: "\ud800" }, { "x\udc00": 1 }])(
  "a signed card with %j is refused, by RFC 8785",
  async (change) => {
    const sorted = (_, value) =>
      value?.constructor === Object
        ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
        : value;
    const card = cardFor("https://agent.example.com", change);
    const verifying = verifyCard(await signedOver(JSON.stringify(card, sorted), card), trusted);
    await expect(verifying).rejects.toMatchObject({
      code: "UNTRUSTED_CARD",
      message: expect.stringContaining("surrogate"),
    });
  },
);
