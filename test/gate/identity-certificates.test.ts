import { hash, X509Certificate } from "node:crypto";
import { createServer } from "node:https";
import { expect, test } from "vitest";
import { createAuthority } from "../support/authority.js";
import { identityFor, offlineEgress } from "../support/identity.js";
import { createIssuer } from "../support/issuer.js";
import { loopback } from "../support/loopback.js";

const { ca, issue } = await createAuthority();
const serverIdentity = await issue({ type: "ip", value: "127.0.0.1" });
const { config, token } = await createIssuer();
const uri = (value) => ({ type: "url", value });

const certificates = [
  { id: "spiffe://example.org/prod/billing", tenant: "acme", agent: "billing", scopes: ["orders.read"] },
  { id: "spiffe://example.org/prod/*", tenant: "acme" },
  { id: "batch.example.org" },
];

/** Presents a certificate over real TLS, and gives the caller or the refusal. */
async function present(certificate, headers = {}) {
  const { send } = await identityFor({ certificates, issuers: [config] });
  const server = createServer(
    { ...serverIdentity, ca, requestCert: true, rejectUnauthorized: false },
    async ({ headers, socket }, response) => {
      const peerCertificate = () => (socket.authorized ? socket.getPeerX509Certificate() : undefined);
      const { caller, code, message } = await send(headers, { peerCertificate }).catch((error) => error);
      response.end(JSON.stringify(caller ?? { code, message }));
    },
  );
  const { url } = await loopback(server, "https");
  return (
    await offlineEgress()
      .configured(url, { tls: { ca, ...certificate } })
      .fetch(url, { headers })
  ).json();
}

test.each([
  [uri("spiffe://example.org/prod/billing"), { tenant: "acme", agent: "billing", scopes: ["orders.read"] }],
  [uri("spiffe://example.org/prod/a/b"), { tenant: "acme", agent: "spiffe://example.org/prod/a/b", scopes: [] }],
  [
    { type: "dns", value: "Batch.example.org" },
    { tenant: "default", agent: "batch.example.org" },
  ],
])("a certificate for %j is the caller of the first rule that names it", async (name, caller) => {
  expect(await present(await issue(name))).toMatchObject(caller);
});

test.each([
  ["another trust domain", [uri("spiffe://example.org.test/prod/billing")]],
  ["a longer segment", [uri("spiffe://example.org/production/a")]],
  ["a dot segment", [uri("spiffe://example.org/prod/../dev")]],
  ["two ids", [uri("spiffe://example.org/prod/a"), uri("spiffe://example.org/prod/billing")]],
  ["an id inside another name", [{ type: "dns", value: "x, URI:spiffe://example.org/prod/billing" }]],
  ["an id given as a DNS name", [{ type: "dns", value: "spiffe://example.org/prod/billing" }]],
])("a certificate with %s is nobody", async (_name, names) => {
  expect(await present(await issue(...names))).toEqual({
    code: "UNAUTHENTICATED",
    message: expect.stringMatching(/no known caller/),
  });
});

test("a bound token needs its own certificate", async () => {
  const [mine, other] = [
    await issue(uri("spiffe://example.org/prod/a")),
    await issue(uri("spiffe://example.org/prod/a")),
  ];
  const cnf = { "x5t#S256": hash("sha256", new X509Certificate(mine.cert).raw, "base64url") };
  const headers = { authorization: `Bearer ${await token({ agent: "holder", cnf })}` };
  expect(await present(mine, headers)).toMatchObject({ agent: "holder" });
  for (const certificate of [other, {}])
    expect((await present(certificate, headers)).message).toMatch(/bound to a client certificate/);
});
