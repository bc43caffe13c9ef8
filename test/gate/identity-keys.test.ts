import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { advance, identityFor, refusal } from "../support/identity.js";
import { createIssuer } from "../support/issuer.js";
import { loopback, scratchFolder } from "../support/loopback.js";

/** An issuer whose documents the test can change. It has RFC 8414 metadata only. */
async function published() {
  const state = { down: false, metadata: {}, keys: [], downloads: 0 };
  const server = await loopback((request, response) => {
    if (state.down) return response.writeHead(500).end();
    if (request.url === "/keys" && ++state.downloads) return response.end(JSON.stringify({ keys: state.keys }));
    if (request.url !== "/.well-known/oauth-authorization-server/realm") return response.writeHead(404).end();
    response.end(JSON.stringify({ issuer, jwks_uri: `${server.url}/keys`, ...state.metadata }));
  });
  const issuer = `${server.url}/realm`;
  const [first, next] = [await createIssuer({ issuer, kid: "1" }), await createIssuer({ issuer, kid: "2" })];
  state.keys = first.config.jwks.keys;
  const onError = vi.fn();
  const identity = await identityFor({ issuers: [{ ...first.config, jwks: undefined }] }, { onError });
  return { ...identity, ...server, issuer, state, first, next, onError };
}

test("a new key is fetched on its first use, and a withdrawn one stops working", async () => {
  const { bearer, isValid, state, first, next } = await published();
  const old = await first.token();
  const session = await bearer(old);
  state.keys = next.config.jwks.keys;
  await bearer(next.token());
  advance(61_000);
  await expect(bearer(old)).rejects.toMatchObject(refusal(/unknown key/));
  expect(await isValid(session)).toBe(false);
});

test("a clock that is set back delays neither a new key nor the end of a withdrawn one", async () => {
  const { bearer, state, first, next } = await published();
  const old = await first.token();
  await bearer(old);
  await expect(bearer(next.token())).rejects.toMatchObject(refusal(/unknown key/));
  state.keys = next.config.jwks.keys;
  advance(-3_600_000);
  await expect(async () => bearer(old)).rejects.toMatchObject(refusal(/unknown key/));
  await bearer(next.token());
});

test("many unknown key ids cost the issuer one download", async () => {
  const { bearer, state, first, issuer } = await published();
  await bearer(first.token());
  for (let round = 0; round < 3; round++) {
    const attempts = Array.from({ length: 20 }, async (_, index) => {
      const stranger = await createIssuer({ issuer, kid: `${round}-${index}` });
      await expect(bearer(stranger.token())).rejects.toMatchObject(refusal(/unknown key/));
    });
    await Promise.all(attempts);
  }
  expect(state.downloads).toBe(2);
});

test("an issuer that is down is unavailable, is not asked for every request, and recovers", async () => {
  const { bearer, state, seen, first, onError } = await published();
  state.down = true;
  advance(0);
  for (let attempt = 0; attempt < 10; attempt++)
    await expect(bearer(first.token())).rejects.toMatchObject({ code: "UNAVAILABLE" });
  expect(seen.requests).toBe(2);
  expect(onError.mock.calls[0][0].message).toMatch(/answered 500/);
  state.down = false;
  advance(2001);
  expect((await bearer(first.token())).caller.agent).toBe("caller");
});

test("known keys outlast an outage, for a time", async () => {
  const { bearer, state, first, next } = await published();
  await bearer(first.token());
  state.down = true;
  advance(600_000);
  await bearer(first.token());
  await expect(bearer(next.token())).rejects.toMatchObject({ code: "UNAVAILABLE" });
  advance(6 * 3_600_000);
  await expect(bearer(first.token())).rejects.toMatchObject({ code: "UNAVAILABLE" });
});

test("a clock that is set back does not lengthen the time for which keys outlast an outage", async () => {
  const { bearer, state, first } = await published();
  await bearer(first.token());
  state.down = true;
  advance(-3 * 3_600_000);
  await expect(bearer(first.token())).rejects.toMatchObject({ code: "UNAVAILABLE" });
});

test("a token whose header was written with line breaks is a JWT", async () => {
  const { bearer, first } = await published();
  const header = Buffer.from('{\n  "alg": "ES256"\n}').toString("base64url");
  const signed = `${header}.${(await first.token()).split(".")[1]}`;
  const signature = await crypto.subtle.sign({ name: "ECDSA", hash: "SHA-256" }, first.privateKey, Buffer.from(signed));
  expect((await bearer(`${signed}.${Buffer.from(signature).toString("base64url")}`)).caller.agent).toBe("caller");
});

test("metadata cannot name another issuer, or point to a private address", async () => {
  const neighbour = await loopback((_, response) => response.end("{}"));
  for (const metadata of [{ issuer: "https://other.example.com" }, { jwks_uri: neighbour.url }]) {
    const { bearer, state, first } = await published();
    state.metadata = metadata;
    await expect(bearer(first.token())).rejects.toMatchObject({ code: "UNAVAILABLE" });
  }
  expect(neighbour.seen.requests).toBe(0);
});

test("a configured URL is used without discovery, and must not be plain HTTP beyond loopback", async () => {
  const { url, seen, first } = await published();
  await (await identityFor({ issuers: [{ ...first.config, jwks: `${url}/keys` }] })).bearer(first.token());
  expect(seen.requests).toBe(1);
  await expect(identityFor({ issuers: [{ ...first.config, jwks: "http://login.test/keys" }] })).rejects.toThrow(
    /plain HTTP/,
  );
});

test("a key file is read again when it changes, and a bad one leaves the old keys in force", async () => {
  const [first, next] = [await createIssuer({ kid: "1" }), await createIssuer({ kid: "2" })];
  const jwks = join(scratchFolder(), "keys.json");
  const auth = { issuers: [{ ...first.config, jwks }] };
  writeFileSync(jwks, `\uFEFF${JSON.stringify(first.config.jwks)}\r\n`);
  const onError = vi.fn();
  const { bearer } = await identityFor(auth, { onError });

  writeFileSync(jwks, "{");
  await expect(identityFor(auth)).rejects.toThrow(`${jwks} must be a JWK set`);
  advance(3000);
  await bearer(first.token());
  expect(onError).toHaveBeenCalledOnce();

  writeFileSync(jwks, JSON.stringify(next.config.jwks));
  advance(3000);
  await bearer(next.token());
  await expect(bearer(first.token())).rejects.toMatchObject(refusal(/unknown key/));
});
