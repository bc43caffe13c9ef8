import { expect, test } from "vitest";
import { verify } from "web-bot-auth";
import { verifierFromJWK } from "web-bot-auth/crypto";
import { signRequest, verifyRequest } from "../../src/keys/request-signature.js";
import { generateSigningJwk, importSigningKey } from "../../src/keys/signing-key.js";

const key = await importSigningKey(await generateSigningJwk());
const request = {
  method: "POST",
  url: "https://orders.example.com/rpc?a=1",
  headers: { Authorization: "Bearer t" },
  body: '{"é":1}',
};

async function sign(signer, options = {}) {
  return { ...request, headers: { ...request.headers, ...(await signRequest(request, signer, options)) } };
}

test("web-bot-auth verifies a signed request", async () => {
  const { url, ...init } = await sign(key, { agent: "https://agent.example.com" });
  const verifier = await verifierFromJWK(key.publicJwk);
  await verify(new Request(url, init), verifier);
  await expect(verify(new Request(`${url}2`, init), verifier)).rejects.toThrow();
});

test.each(["EdDSA", "ES256", "PS512"])("a request signed with %s verifies", async (algorithm) => {
  const signer = await importSigningKey(await generateSigningJwk(algorithm));
  const verified = await verifyRequest(await sign(signer), { keys: [key.publicJwk, signer.publicJwk] });
  expect(verified.thumbprint).toBe(signer.thumbprint);
  expect(signer.publicJwk).not.toHaveProperty("d");
});

test("the method, host, path, query, credential and body are all covered", async () => {
  const signed = await sign(key);
  const changes = [
    { method: "PUT" },
    { url: "https://other.example.com/rpc?a=1" },
    { url: "https://orders.example.com/other?a=1" },
    { url: "https://orders.example.com/rpc?a=2" },
    { headers: { ...signed.headers, Authorization: "Bearer u" } },
    { body: "{}" },
    { body: undefined },
  ];
  for (const change of changes) {
    await expect(verifyRequest({ ...signed, ...change }, { keys: [key.publicJwk] })).rejects.toThrow(/does not match/);
  }
});

test("a public key cannot sign, and an untrusted one does not verify", async () => {
  await expect(importSigningKey(key.publicJwk)).rejects.toMatchObject({ code: "INVALID_KEY" });
  await expect(verifyRequest(await sign(key), { keys: [] })).rejects.toThrow(/no trusted key/);
});
