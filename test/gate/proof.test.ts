import { hash, randomUUID } from "node:crypto";
import { calculateJwkThumbprint, decodeJwt, exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from "jose";
import { skill } from "legate";
import { describe, expect, test } from "vitest";
import { signatureHeaders } from "web-bot-auth";
import { signerFromJWK } from "web-bot-auth/crypto";
import { readAudit } from "../../src/audit/read.js";
import { generateSigningJwk, importSigningKey } from "../../src/keys/signing-key.js";
import { encode } from "../../src/protocol/binary/encode.js";
import { OPERATIONS } from "../../src/protocol/operations.js";
import { addControl } from "../../src/store/controls.js";
import { ReplayStore } from "../../src/store/replays.js";
import { BINDINGS, bearer, eventually, expectDone, expectRefused, gated, nextNode, vaultOf } from "../support/gate.js";
import { createIssuer } from "../support/issuer.js";
import { loopback } from "../support/loopback.js";
import { collect, message, restCaller } from "../support/rest.js";
import { STORES } from "../support/stores.js";

const jwk = await generateSigningJwk();
const { publicJwk, thumbprint } = await importSigningKey(jwk);
const PUBLIC = { publicUrl: "https://orders.example.com", publicGrpc: "orders.example.com:8443" };
const SIGNED = { ...PUBLIC, auth: { signatures: { keys: { keys: [publicJwk] } } } };
const newRequest = () => ({ message: message({ skill: "echo" }) });

/** A send's public URL and its bytes. */
function onWire(binding, params) {
  const { grpcPath, request } = OPERATIONS.SendMessage;
  if (binding === "GRPC") return [`https://${PUBLIC.publicGrpc}${grpcPath}`, encode(request, params)];
  if (binding === "HTTP+JSON") return [`${PUBLIC.publicUrl}/message:send`, JSON.stringify(params)];
  return [`${PUBLIC.publicUrl}/rpc`, JSON.stringify({ jsonrpc: "2.0", id: 1, method: "SendMessage", params })];
}

async function signed(binding, request) {
  const [url, body] = onWire(binding, request);
  const headers = { "content-digest": `sha-256=:${hash("sha256", body, "base64")}:` };
  const signature = await signatureHeaders(new Request(url, { method: "POST", headers }), await signerFromJWK(jwk), {
    created: new Date(),
    expires: new Date(Date.now() + 60_000),
    components: ["@method", "@authority", "@path", "content-digest"],
  });
  return { ...headers, signature: signature.Signature, "signature-input": signature["Signature-Input"] };
}

describe.each(BINDINGS)("on %s", (binding) => {
  test("a token that is not this server's access token reaches no handler", async () => {
    const server = await gated();
    const { token, config } = server.issuer;
    const claims = decodeJwt(await token());
    const publicKeyAsSecret = Buffer.from(JSON.stringify(config.jwks.keys[0]));
    const bad = [
      new UnsecuredJWT(claims).encode(),
      await new SignJWT(claims).setProtectedHeader({ alg: "HS256", kid: "test" }).sign(publicKeyAsSecret),
      await token({ nonce: "n", scope: undefined, client_id: undefined }),
      await token({ iss: "https://other.example.com" }),
      await token({ aud: "other" }),
      await token({ cnf: { "x5t#S256": "certificate" } }),
    ];
    for (const value of bad) expectRefused(await server.send(binding, bearer(value)), 401);
    expect(server.ran).toEqual([]);
    expectDone(await server.send(binding, bearer(await token())));
  });

  test("a bound token needs its proof, and a proof works once", async () => {
    const server = await gated(PUBLIC);
    const pair = await generateKeyPair("ES256");
    const key = await exportJWK(pair.publicKey);
    const token = await server.issuer.token({ cnf: { jkt: await calculateJwkThumbprint(key) } });
    const [htu] = onWire(binding, newRequest());
    const dpop = await new SignJWT({ htu, htm: "POST", jti: randomUUID(), ath: hash("sha256", token, "base64url") })
      .setProtectedHeader({ alg: "ES256", typ: "dpop+jwt", jwk: key })
      .setIssuedAt()
      .sign(pair.privateKey);
    const authorization = `DPoP ${token}`;
    expectRefused(await server.send(binding, bearer(token)), 401, /bound/);
    expectRefused(await server.send(binding, { authorization }), 401, /proof/);
    expectDone(await server.send(binding, { authorization, dpop }));
    await server.restart();
    expectRefused(await server.send(binding, { authorization, dpop }), 401, /already used/);
    expect(server.ran).toHaveLength(1);
  });

  test.each(STORES)(
    "a missing signature, a changed body, a replay and a revoked key are refused on %s",
    async (kind) => {
      const server = await gated({ kind, ...SIGNED });
      const token = bearer(await server.issuer.token());
      const request = newRequest();
      const headers = { ...token, ...(await signed(binding, request)) };
      expectRefused(await server.on(binding, token, "SendMessage", request), 401);
      expectRefused(await server.on(binding, headers, "SendMessage", newRequest()), 401, /body/);
      expect(server.ran).toEqual([]);
      expectDone(await server.on(binding, headers, "SendMessage", request));
      const { entries } = await readAudit((await vaultOf(server)).database, { order: "oldest" });
      expect(entries.find(({ decision }) => decision?.allowed)).toMatchObject({ key: thumbprint });

      const next = await nextNode(server, kind);
      expectRefused(await next.on(binding, headers, "SendMessage", request), 401, /already used/);
      await addControl(await vaultOf(server), "acme", { kind: "credential", credential: thumbprint });
      await eventually(async () => {
        const fresh = { ...token, ...(await signed(binding, request)) };
        expectRefused(await next.on(binding, fresh, "SendMessage", request), 401, /revoked/);
      });
      expect([...new Set([server, next])].flatMap((node) => node.ran)).toHaveLength(1);
    },
  );

  test("a message that holds its own credential is not stored", async () => {
    const server = await gated();
    const caller = await server.as();
    const { token } = caller;
    const waiting = await caller.send({ skill: "ask" });
    const leaks = [
      { text: `use ${token}` },
      { data: { deep: [{ auth: token }] } },
      { parts: [{ raw: btoa(`x${token}`), mediaType: "text/plain" }] },
      { text: token, taskId: waiting.id },
    ];
    for (const leak of leaks) expectRefused(await server.send(binding, bearer(token), leak), 400, /credential/);
    const { tasks } = await caller.list();
    expect(tasks).toHaveLength(1);
    expect(JSON.stringify([tasks, server.logs])).not.toContain(token);
  });

  test("anonymous callers reach only open skills and their own tasks", async () => {
    const open = skill({ description: "Open", effect: "read", anonymous: true, run: () => "hi" });
    const server = await gated({ skills: { open } });
    const handle = { "legate-anonymous-id": randomUUID() };
    expectRefused(await server.send(binding, {}), 401);
    const { id } = (await server.send(binding, handle, { skill: "open" })).results[0].task;
    expect((await server.on(binding, handle, "GetTask", { id })).results[0].id).toBe(id);
    expect((await server.on(binding, {}, "GetTask", { id })).error.code).toBe("TASK_NOT_FOUND");
    expect(server.ran).toEqual([]);
  });
});

test("a flood of unknown key ids does not flood the issuer", async () => {
  const issuer = await createIssuer();
  const keys = await loopback((_, response) => response.end(JSON.stringify(issuer.config.jwks)));
  const server = await gated({ issuer: { ...issuer, config: { ...issuer.config, jwks: `${keys.url}/jwks` } } });
  for (let attempt = 0; attempt < 30; attempt++) {
    const token = await (await createIssuer({ kid: randomUUID() })).token();
    expectRefused(await server.send(BINDINGS[attempt % 3], bearer(token)), 401);
  }
  expect(keys.seen.requests).toBeLessThanOrEqual(3);
});

test("monitor mode lets an unsigned request pass, and reports it", async () => {
  const server = await gated({ ...SIGNED, policy: { mode: "monitor" } });
  const operator = await server.as({ scopes: ["legate.view"] });
  await operator.send({ skill: "echo" });
  await eventually(async () => {
    expect((await operator.call("GET", "/_legate/monitor")).findings).toMatchObject([{ rule: "(signature)" }]);
  });
  await expect(restCaller(() => server.url, "wrong").list()).rejects.toMatchObject({ status: 401 });
});

test("a revoked token's stream ends", async () => {
  const server = await gated();
  const caller = await server.as({ jti: "token-1" });
  const stream = await caller.subscribe((await caller.send({ skill: "ask" })).id);
  const admin = await server.as({ agent: "ops", scopes: ["legate.admin"] });
  await admin.call("POST", "/_legate/controls", { kind: "credential", credential: "token-1" });
  await expect(collect(stream)).rejects.toMatchObject({ reason: "UNAUTHENTICATED" });
  await expect(caller.list()).rejects.toMatchObject({ status: 401 });
});

test("a 401 points to metadata that names the issuer", async () => {
  const server = await gated();
  const { headers } = await server.send("HTTP+JSON", {});
  const [, url] = /resource_metadata="([^"]+)"/.exec(headers["www-authenticate"]);
  expect(await (await fetch(url)).json()).toMatchObject({
    resource: server.url,
    authorization_servers: [server.issuer.config.issuer],
  });
});

test.each(STORES)("a sweep of %s forgets only what has expired", async (kind) => {
  const replays = new ReplayStore(await vaultOf(await gated({ kind })));
  const expired = Array.from({ length: 2500 }, (_, index) => index % 2 === 0);
  const claimAll = () =>
    Promise.all(expired.map((old, index) => replays.claim(`key-${index}`, Date.now() + (old ? -1 : 60_000))));
  expect(await claimAll()).not.toContain(false);
  await replays.sweep(Date.now() + 1);
  expect(await claimAll()).toEqual(expired);
});

test("among several issuers, a minted token stays in its issuer's tenant", async () => {
  const [login, partner] = await Promise.all([createIssuer(), createIssuer({ issuer: "https://partner.example.com" })]);
  const issuers = [
    { ...login.config, tenants: ["acme"] },
    { ...partner.config, tenantClaim: undefined, tenant: "default" },
  ];
  const server = await gated({ auth: { issuers } });
  const mintedFor = async (tenant) => server.send("JSONRPC", bearer(await partner.token({ legate: { tenant } })));
  expectRefused(await mintedFor("acme"), 401, /may not assert/);
  expectDone(await mintedFor("default"));
});
