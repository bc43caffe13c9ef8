import { hash } from "node:crypto";
import { describe, expect, test, vi } from "vitest";
import { signatureHeaders } from "web-bot-auth";
import { signerFromJWK } from "web-bot-auth/crypto";
import { createSession } from "../../src/gate/identity/index.js";
import { createSignatureVerifier } from "../../src/gate/signatures/index.js";
import { signRequest } from "../../src/keys/request-signature.js";
import { generateSigningJwk, importSigningKey } from "../../src/keys/signing-key.js";
import {
  advance,
  incoming,
  memoryReplayCache,
  offlineEgress,
  PUBLIC_URL,
  parseAuth,
  refusal,
} from "../support/identity.js";
import { loopback } from "../support/loopback.js";

async function makeKey(algorithm = "EdDSA") {
  const jwk = { ...(await generateSigningJwk(algorithm)), ...(algorithm === "PS512" && { alg: algorithm }) };
  return { jwk, ...(await importSigningKey(jwk)) };
}

const [key, rsa, ecdsa, stranger] = await Promise.all(["EdDSA", "PS512", "ES256", "EdDSA"].map(makeKey));
const session = createSession({
  issuer: "test",
  caller: { tenant: "acme", agent: "billing" },
  credential: { kind: "token", value: "t" },
});
const body = Buffer.from('{"method":"SendMessage"}');
const TARGET = ["@method", "@authority", "@path"];

async function verifier(signatures = {}, options = {}) {
  const keys = { keys: [key, rsa, ecdsa].map(({ publicJwk }) => publicJwk) };
  const verify = await createSignatureVerifier({
    signatures: parseAuth({ signatures: { keys, ...signatures } }).signatures,
    egress: offlineEgress(),
    baseUrls: () => [PUBLIC_URL],
    replays: memoryReplayCache(),
    ...options,
  });
  return async (headers, { sent = body, ...rest } = {}) => verify(session, incoming(headers, rest), sent);
}

/** Signs with the web-bot-auth package. */
async function sign({
  by = key,
  url = `${PUBLIC_URL}/rpc`,
  agent = "",
  from = 0,
  lifetime = 60,
  label = "sig1",
  ...options
} = {}) {
  const headers = {
    "content-digest": `sha-256=:${hash("sha256", body, "base64")}:`,
    ...(agent && { "signature-agent": `"${agent}"` }),
  };
  const { components = [...TARGET, ...Object.keys(headers)] } = options;
  const [created, expires] = [from, from + lifetime].map((seconds) => new Date(Date.now() + seconds * 1000));
  const request = new Request(url, { method: "POST", headers });
  const signed = await signatureHeaders(request, await signerFromJWK(by.jwk), {
    created,
    expires,
    components,
    key: label,
  });
  return { ...headers, signature: signed.Signature, "signature-input": signed["Signature-Input"] };
}

test("web-bot-auth's signatures verify, and the session names the key", async () => {
  const verify = await verifier();
  for (const by of [key, rsa]) {
    const signed = await verify(await sign({ by }));
    expect(signed).toEqual({ ...session, signedBy: by.thumbprint });
    expect(signed.credential).toBe(session.credential);
  }
});

test("Legate's own signatures verify, with a large body or none", async () => {
  const verify = await verifier();
  for (const [by, sent] of [
    [key, Buffer.alloc(0)],
    [ecdsa, Buffer.alloc(2 ** 20)],
    [rsa, body],
  ]) {
    const headers = await signRequest({ method: "POST", url: `${PUBLIC_URL}/rpc?a=%20`, body: sent }, by);
    expect((await verify(headers, { sent, url: "/rpc?a=%20" })).signedBy).toBe(by.thumbprint);
  }
});

test("a signer's clock may run 30 s ahead", async () => {
  const verify = await verifier();
  advance(0);
  expect((await verify(await sign({ from: 30 }))).signedBy).toBe(key.thumbprint);
  await expect(verify(await sign({ from: 31 }))).rejects.toMatchObject(refusal(/future/));
});

const edit = async (name, change) => {
  const headers = await sign();
  return { ...headers, [name]: change(headers[name]) };
};

test.each([
  ["no signature", () => ({}), {}, /must be signed/],
  ["no signature, over gRPC", () => ({}), { binding: "GRPC" }, /must be signed/],
  ["an unlisted key", () => sign({ by: stranger }), {}, /no listed key/],
  ["a changed body", sign, { sent: Buffer.from("{}") }, /Content-Digest/],
  ["its body removed", sign, { sent: Buffer.alloc(0) }, /Content-Digest/],
  [
    "a changed body and digest",
    () => edit("content-digest", () => `sha-256=:${hash("sha256", "{}", "base64")}:`),
    { sent: Buffer.from("{}") },
    /match the request/,
  ],
  ["a changed method", sign, { method: "DELETE" }, /match the request/],
  ["a changed path", sign, { url: "/other" }, /match the request/],
  [
    "a signature for another server",
    async () => ({ ...(await sign({ url: "https://other.test/rpc" })), host: "other.test" }),
    {},
    /match the request/,
  ],
  ["an added query", sign, { url: "/rpc?tenant=other" }, /cover @query/],
  ["an uncovered body", () => sign({ components: TARGET }), {}, /cover content-digest/],
  ["an uncovered path", () => sign({ components: ["@method", "@authority", "content-digest"] }), {}, /must cover/],
  ["an uncovered method", () => sign({ components: ["@authority", "@path", "content-digest"] }), {}, /must cover/],
  ["a covered header removed", () => edit("content-digest", () => undefined), {}, /absent/],
  ["an expired signature", () => sign({ from: -62 }), {}, /expired/],
  ["a signature from the future", () => sign({ from: 120 }), {}, /future/],
  ["a long-lived signature", () => sign({ lifetime: 302 }), {}, /300 s/],
  ["a swapped algorithm", () => edit("signature-input", (input) => input.replace("ed25519", "hmac-sha256")), {}, /alg/],
  ["a truncated signature", () => edit("signature", () => "sig1=:AAAA:"), {}, /match the request/],
  ["mismatched labels", () => edit("signature", (value) => value.replace("sig1", "sig2")), {}, /same label/],
  ["a malformed header", () => edit("signature-input", () => "sig1=("), {}, /structured/],
])("a request with %s is refused", async (_name, make, request, message) => {
  await expect((await verifier())(await make(), request)).rejects.toMatchObject(refusal(message));
});

test("of many copies on two nodes, one passes", async () => {
  const replays = memoryReplayCache();
  const nodes = [await verifier({}, { replays }), await verifier({}, { replays })];
  const headers = await sign();
  const outcomes = await Promise.allSettled(Array.from({ length: 10 }, (_, index) => nodes[index % 2](headers)));
  expect(outcomes.filter(({ status }) => status === "fulfilled")).toHaveLength(1);
  advance(55_000);
  await expect(nodes[0](headers)).rejects.toMatchObject(refusal(/already used/));
});

test("a request with two signatures cannot be replayed with one", async () => {
  const verify = await verifier();
  const [first, second] = [await sign(), await sign({ by: rsa, label: "sig2" })];
  const both = (name) => ({ [name]: `${first[name]}, ${second[name]}` });
  await verify({ ...first, ...both("signature"), ...both("signature-input") });
  await expect(verify(second)).rejects.toMatchObject(refusal(/already used/));
});

test("a key that is bound, expired or revoked serves no one else, and no longer", async () => {
  const attempt = async (members, options = {}) =>
    (await verifier({ keys: { keys: [{ ...key.publicJwk, ...members }] } }, options))(await sign());
  await attempt({ agent: "billing", tenant: "acme" });
  for (const holder of [{ agent: "other" }, { tenant: "other" }])
    await expect(attempt(holder)).rejects.toMatchObject(refusal(/another caller/));
  await expect(attempt({ exp: 1 })).rejects.toMatchObject(refusal(/expired/));
  await expect(attempt({}, { isRevoked: ({ signedBy }) => signedBy === key.thumbprint })).rejects.toMatchObject(
    refusal(/revoked/),
  );
});

test("where signatures are optional, none is fine and a bad one is not", async () => {
  const verify = await verifier({ required: false });
  expect(await verify({})).toBe(session);
  await expect(verify(await sign(), { url: "/other" })).rejects.toMatchObject(refusal(/match/));
});

test("monitor mode reports a refusal and lets the request pass as unsigned", async () => {
  const monitor = vi.fn(() => true);
  const verify = await verifier({}, { monitor });
  expect(await verify(await sign({ from: -100 }))).toBe(session);
  expect(monitor.mock.calls[0][0]).toMatchObject(refusal(/expired/));
});

describe("key directories", () => {
  const directory = () =>
    loopback((request, response) => {
      const found = request.url === "/.well-known/http-message-signatures-directory";
      response
        .writeHead(found ? 200 : 404)
        .end(JSON.stringify({ keys: [{ kty: "other" }, { ...stranger.publicJwk, agent: "billing" }] }));
    });

  test("are read for listed agents only, and not again for each unknown key", async () => {
    const [listed, unlisted] = [await directory(), await directory()];
    const verify = await verifier({ keys: undefined, agents: [{ url: listed.url }] });
    expect((await verify(await sign({ by: stranger, agent: listed.url }))).signedBy).toBe(stranger.thumbprint);
    await expect(verify(await sign({ by: stranger, agent: unlisted.url }))).rejects.toMatchObject(refusal(/no listed/));
    for (let attempt = 0; attempt < 10; attempt++) {
      await expect(verify(await sign({ by: await makeKey(), agent: listed.url }))).rejects.toMatchObject(
        refusal(/no listed/),
      );
    }
    expect([listed.seen.requests, unlisted.seen.requests]).toEqual([2, 0]);
  });

  test("have no say in whose keys they hold", async () => {
    const { url } = await directory();
    const verify = await verifier({ agents: [{ url, agent: "other" }] });
    await expect(verify(await sign({ by: stranger, agent: url }))).rejects.toMatchObject(refusal(/another caller/));
  });

  test("that are down make the request unavailable", async () => {
    const { url } = await loopback((_, response) => response.writeHead(503).end());
    const verify = await verifier({ agents: [{ url }] });
    await expect(verify(await sign({ by: stranger, agent: url }))).rejects.toMatchObject({ code: "UNAVAILABLE" });
  });
});
