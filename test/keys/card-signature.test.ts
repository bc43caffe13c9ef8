import { generateAgentCardSignature, verifyAgentCardSignature } from "@a2a-js/sdk";
import { FlattenedSign } from "jose";
import { expect, test, vi } from "vitest";
import { canonicalize, specificationForm, toPythonJson } from "../../src/keys/card-forms.js";
import { signCard, verifyCard } from "../../src/keys/card-signature.js";
import { generateSigningJwk, importSigningKey } from "../../src/keys/signing-key.js";

const key = await importSigningKey(await generateSigningJwk());
const stranger = await importSigningKey({ ...(await generateSigningJwk()), kid: key.kid });
const trusted = { keys: [key.publicJwk] };

const plain = {
  name: "Orders",
  description: "Explains orders",
  version: "1.0.0",
  supportedInterfaces: [{ url: "https://orders.example.com/rpc", protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
  capabilities: { streaming: true, pushNotifications: false },
  securitySchemes: { bearer: { httpAuthSecurityScheme: { scheme: "Bearer" } } },
  defaultInputModes: ["text/plain"],
  defaultOutputModes: ["text/plain"],
  skills: [{ id: "explain", name: "Explain", description: "Explains", tags: ["orders"] }],
};
const awkward = {
  ...plain,
  name: "Commandes é",
  description: "",
  securityRequirements: [{ schemes: { bearer: {} } }],
  capabilities: { extensions: [{ uri: "urn:x", required: false, params: { max: 1, properties: {} } }] },
};

test("the specification's form drops defaults and unknown fields, and keeps what is required", () => {
  const form = specificationForm({
    name: "A",
    extra: 1,
    capabilities: { streaming: false, extensions: [] },
    skills: [{ examples: [] }],
  });
  expect(form).toEqual({
    name: "A",
    description: "",
    version: "",
    supportedInterfaces: [],
    capabilities: { streaming: false },
    defaultInputModes: [],
    defaultOutputModes: [],
    skills: [{ id: "", name: "", description: "", tags: [] }],
  });
});

test("Python's spelling escapes text and writes floats", () => {
  const json = canonicalize({ 'é"1': ["😀", 1, -2.5, 0.00001, 1e16, true] });
  expect(toPythonJson(json)).toBe('{"\\u00e9\\"1":["\\ud83d\\ude00",1.0,-2.5,1e-05,1e+16,true]}');
});

test.each(["EdDSA", "ES256", "PS512"])("the official SDK verifies a card signed with %s", async (algorithm) => {
  vi.spyOn(console, "debug").mockImplementation(() => {});
  const signer = await importSigningKey(await generateSigningJwk(algorithm));
  const verify = verifyAgentCardSignature(async () => signer.publicJwk);
  for (const card of [plain, awkward]) {
    const signed = await signCard(card, signer);
    await verify(signed);
    await expect(verify({ ...signed, version: "2" })).rejects.toThrow();
    expect((await verifyCard(signed, { keys: [signer.publicJwk] })).thumbprint).toBe(signer.thumbprint);
  }
});

test("a card gets one signature for each reading that differs, and each verifies alone", async () => {
  expect((await signCard(plain, key)).signatures).toHaveLength(1);
  const { signatures } = await signCard(awkward, key);
  const verified = await Promise.all(signatures.map((one) => verifyCard({ ...awkward, signatures: [one] }, trusted)));
  expect(verified.map(({ reading }) => reading)).toEqual(["specification", "sdk", "python"]);
});

test("only what the matching reading covered is trusted", async () => {
  const signed = await generateAgentCardSignature(key.privateKey, { alg: "EdDSA", typ: "JOSE", kid: key.kid })(plain);
  const padded = { ...signed, url: "https://other.example.com", securityRequirements: [{ schemes: { bearer: {} } }] };
  expect((await verifyCard(padded, trusted)).card).toEqual(plain);
});

test("a card in an older shape verifies as served", async () => {
  const card = { name: "Old", url: "https://old.example.com", capabilities: [] };
  const payload = new TextEncoder().encode(canonicalize(card));
  const jws = await new FlattenedSign(payload).setProtectedHeader({ alg: "EdDSA", kid: key.kid }).sign(key.privateKey);
  expect(await verifyCard({ ...card, signatures: [jws] }, trusted)).toMatchObject({ reading: "served", card });
});

const signed = await signCard(plain, key);
const unsecured = {
  protected: Buffer.from(JSON.stringify({ alg: "none", kid: key.kid })).toString("base64url"),
  signature: "",
};

test.each([
  ["no signature", plain, trusted, /not signed/],
  ["a changed field", { ...signed, name: "Other" }, trusted, /does not match/],
  ["another key under the trusted kid", await signCard(plain, stranger), trusted, /does not match/],
  ["alg none", { ...plain, signatures: [unsecured] }, trusted, /does not match/],
  ["malformed signatures", { ...plain, signatures: [null, 1, { protected: "!" }] }, trusted, /no trusted key/],
  ["too many signatures", { ...plain, signatures: Array(17).fill(signed.signatures[0]) }, trusted, /more than 16/],
  ["an expired key", signed, { keys: [{ ...key.publicJwk, exp: 1 }] }, /no trusted key/],
  ["a revoked key", signed, { keys: [{ ...key.publicJwk, revoked: true }] }, /no trusted key/],
])("a card with %s is refused", async (_name, card, keys, message) => {
  await expect(verifyCard(card, keys)).rejects.toMatchObject({
    code: "INVALID_SIGNATURE",
    message: expect.stringMatching(message),
  });
});

test("a card may have 16 signatures", async () => {
  const verify = (count) => verifyCard({ ...plain, signatures: Array(count).fill(signed.signatures[0]) }, trusted);
  expect((await verify(16)).card).toEqual(plain);
  await expect(verify(10_000)).rejects.toThrow("more than 16");
});
