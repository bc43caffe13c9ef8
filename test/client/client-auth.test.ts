import "reflect-metadata";
import { createPublicKey, generateKeyPairSync, hash, KeyObject } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { X509CertificateGenerator } from "@peculiar/x509";
import { jwtVerify } from "jose";
import { clientCredentials } from "legate/client";
import Provider from "oidc-provider";
import { expect, test, vi } from "vitest";
import { parseConfig } from "../../src/config/index.js";
import { loadClientAuth } from "../../src/keys/client-key.js";
import { createAuthority } from "../support/authority.js";
import { loopback, scratchFolder } from "../support/loopback.js";

// The provider warns about each of its development defaults.
vi.hoisted(() => ["warn", "info"].map((method) => vi.spyOn(console, method).mockImplementation(() => {})));

const rsa = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey;
const ec = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey;
const signIn = async (options) => (await clientCredentials(options)({})).authorization;

function saved(content) {
  const path = join(scratchFolder(), "key");
  writeFileSync(path, content);
  return path;
}

/** The options of `legate/client` that these lines of a configuration make. */
function configured(keys) {
  const { crm } = parseConfig({
    oauth: { crm: { issuer: "https://login.example.com", clientId: "a", ...keys } },
  }).oauth;
  return loadClientAuth(crm);
}

async function providerWith(client) {
  const { url } = await loopback((request, response) => provider.callback()(request, response));
  const provider = new Provider(url, {
    clients: [{ client_id: "orders", grant_types: ["client_credentials"], response_types: [], ...client }],
    jwks: { keys: [rsa.export({ format: "jwk" })] },
    features: { clientCredentials: { enabled: true } },
  });
  return { issuer: url, clientId: "orders" };
}

/** A token endpoint that records what it was sent. */
async function recorder() {
  const seen = {};
  const { url } = await loopback(async (request, response) => {
    Object.assign(seen, { headers: request.headers, body: new URLSearchParams(await text(request)) });
    response.setHeader("content-type", "application/json").end('{"access_token":"t","token_type":"Bearer"}');
  });
  return { seen, issuer: { issuer: url, token_endpoint: `${url}/token` } };
}

test("Basic leaves the characters of Google's client ids and secrets as they are", async () => {
  const { seen, issuer } = await recorder();
  await signIn({ issuer, clientId: "12-ab_c.apps.googleusercontent.com", clientSecret: "GOCSPX-a_b" });
  expect(atob(seen.headers.authorization.slice(6))).toBe("12-ab_c.apps.googleusercontent.com:GOCSPX-a_b");
});

test.each(["client_secret_basic", "client_secret_post"])("%s carries any secret", async (clientAuth) => {
  const clientSecret = "a:b+c %2B/=~-";
  const client = await providerWith({ client_secret: clientSecret, token_endpoint_auth_method: clientAuth });
  expect(await signIn({ ...client, ...configured({ clientSecret, clientAuth }) })).toMatch(/^Bearer /);
  const { seen, issuer } = await recorder();
  await signIn({ issuer, clientId: "a", clientSecret, clientAuth });
  expect(seen.body.get("client_secret")).toBe(clientAuth === "client_secret_post" ? clientSecret : null);
});

test.each([
  ["RSA in PKCS #8", rsa, rsa.export({ type: "pkcs8", format: "pem" })],
  [
    "RSA in PKCS #1, saved on Windows",
    rsa,
    `\uFEFF${rsa.export({ type: "pkcs1", format: "pem" })}`.replaceAll("\n", "\r\n"),
  ],
  ["P-256 as a JWK", ec, JSON.stringify(ec.export({ format: "jwk" }))],
])("private_key_jwt signs with %s", async (_, key, content) => {
  const jwks = { keys: [{ ...createPublicKey(key).export({ format: "jwk" }), kid: "k1" }] };
  const client = await providerWith({ token_endpoint_auth_method: "private_key_jwt", jwks });
  const file = saved(content);
  expect(await signIn({ ...client, ...configured({ clientKey: { file, id: "k1" } }) })).toMatch(/^Bearer /);
  const elsewhere = configured({ clientKey: { file, audience: "https://other.example.com" } });
  await expect(signIn({ ...client, ...elsewhere })).rejects.toThrow("invalid_client");
});

test("private_key_jwt with a certificate has the header and the audience that Entra asks for", async () => {
  const algorithm = {
    name: "RSASSA-PKCS1-v1_5",
    hash: "SHA-256",
    modulusLength: 2048,
    publicExponent: Uint8Array.of(1, 0, 1),
  };
  const keys = await crypto.subtle.generateKey(algorithm, true, ["sign", "verify"]);
  const certificate = await X509CertificateGenerator.createSelfSigned({ name: "CN=orders", keys });
  // One file with both, as a key vault exports it.
  const file = saved(
    KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" }) + certificate.toString("pem"),
  );
  const { seen, issuer } = await recorder();
  await signIn({ issuer, clientId: "orders", ...configured({ clientKey: { file, certificate: file } }) });
  const { protectedHeader } = await jwtVerify(seen.body.get("client_assertion"), KeyObject.from(keys.publicKey), {
    issuer: "orders",
    subject: "orders",
    audience: issuer.token_endpoint,
    requiredClaims: ["jti", "nbf", "exp"],
  });
  const thumbprint = hash("sha256", Buffer.from(certificate.rawData), "base64url");
  expect(protectedHeader).toEqual({ alg: "PS256", typ: "JWT", "x5t#S256": thumbprint });
});

test("a client that is set up wrongly is told what to change", async () => {
  const { key, cert } = await (await createAuthority()).issue();
  const other = saved(ec.export({ type: "pkcs8", format: "pem" }));
  for (const [keys, problem] of [
    [{ clientAuth: "private_key_jwt" }, /clientAuth.*needs clientKey/],
    [{ clientAuth: "client_secret_post" }, /clientAuth.*needs clientSecret/],
    [{ clientKey: other, clientSecret: "s" }, /cannot be set together/],
    [{ clientKey: key }, /must be the path of a file/],
    [{ clientKey: `${other}.missing` }, /cannot be read \(ENOENT\)/],
    [{ clientKey: saved(cert) }, /must hold an unencrypted private key/],
    [{ clientKey: { file: other, certificate: saved(cert) } }, /is not the certificate of/],
  ]) {
    expect(() => configured(keys)).toThrow(problem);
  }
});
