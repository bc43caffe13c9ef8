import { hash, X509Certificate } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { credentials } from "@grpc/grpc-js";
import { exportJWK, generateKeyPair } from "jose";
import Provider from "oidc-provider";
import { Agent, fetch as fetchWith } from "undici";
import { expect, onTestFinished, test, vi } from "vitest";
import { createAuthority } from "../support/authority.js";
import { collectGrpc, grpcClient, openGrpc } from "../support/bindings.js";
import { BINDINGS, bearer, expectDone, expectRefused, gated } from "../support/gate.js";
import { loopback, scratchFolder } from "../support/loopback.js";
import { message } from "../support/rest.js";

// The provider warns that its in-memory adapter is for development.
vi.hoisted(() => vi.spyOn(console, "warn").mockImplementation(() => {}));

const signingKey = await exportJWK((await generateKeyPair("RS256", { extractable: true })).privateKey);

test.each(["jwt", "opaque"])("an OpenID provider's %s tokens pass on every binding", async (accessTokenFormat) => {
  let handle;
  const { url } = await loopback((request, response) => handle(request, response));
  const client = {
    client_id: "billing",
    client_secret: "secret",
    grant_types: ["client_credentials"],
    response_types: [],
  };
  handle = new Provider(url, {
    clients: [client],
    jwks: { keys: [signingKey] },
    ttl: { ClientCredentials: 600 },
    features: {
      devInteractions: { enabled: false },
      clientCredentials: { enabled: true },
      introspection: { enabled: true, allowedPolicy: () => true },
      resourceIndicators: { getResourceServerInfo: (_, audience) => ({ scope: "read", audience, accessTokenFormat }) },
    },
  }).callback();
  async function tokenFor(resource) {
    const body = new URLSearchParams({ grant_type: "client_credentials", scope: "read", resource });
    const response = await fetch(`${url}/token`, {
      method: "POST",
      body,
      headers: { authorization: `Basic ${btoa("billing:secret")}` },
    });
    return bearer((await response.json()).access_token);
  }

  const introspection = { clientId: "billing", clientSecret: "secret" };
  const server = await gated({ auth: { issuers: [{ issuer: url, audience: "urn:orders", introspection }] } });
  for (const binding of BINDINGS) {
    expectDone(await server.send(binding, await tokenFor("urn:orders")));
    expectRefused(await server.send(binding, await tokenFor("urn:other")), 401);
  }
  expect(server.ran).toHaveLength(3);
});

test.each(BINDINGS)("a client certificate names a caller on %s, and a token bound to it needs it", async (binding) => {
  const { ca, issue } = await createAuthority();
  const workload = (name) => issue({ type: "url", value: `spiffe://example.org/${name}` });
  const [own, billing, stranger] = await Promise.all([
    issue({ type: "ip", value: "127.0.0.1" }, { type: "dns", value: "localhost" }),
    workload("billing"),
    workload("other"),
  ]);
  const folder = scratchFolder();
  const tls = {};
  for (const [name, pem] of Object.entries({ ...own, clientCa: ca })) {
    tls[name] = join(folder, name);
    writeFileSync(tls[name], pem);
  }
  const server = await gated({ tls, auth: { certificates: [{ id: "spiffe://example.org/billing" }] } });

  /** Gives the HTTP status that the answer has, or stands for. */
  async function send({ cert, key }, more = {}) {
    const params = { message: message({ skill: "echo" }) };
    const headers = { "a2a-version": "1.0", ...more };
    if (binding === "GRPC") {
      const channel = credentials.createSsl(...[ca, key, cert].map((pem) => Buffer.from(pem)));
      const client = grpcClient(server, channel, { "grpc.ssl_target_name_override": "localhost" });
      const { error } = await collectGrpc(openGrpc(client, "SendMessage", params, headers));
      return error ? { UNAUTHENTICATED: 401 }[error.code] : 200;
    }
    const dispatcher = new Agent({ connect: { ca, cert, key } });
    onTestFinished(() => dispatcher.destroy());
    const [path, body] =
      binding === "JSONRPC"
        ? ["/rpc", { jsonrpc: "2.0", id: 1, method: "SendMessage", params }]
        : ["/message:send", params];
    const init = {
      method: "POST",
      headers: { ...headers, "content-type": "application/json" },
      body: JSON.stringify(body),
    };
    return (await fetchWith(server.url + path, { ...init, dispatcher })).status;
  }

  const cnf = { "x5t#S256": hash("sha256", new X509Certificate(billing.cert).raw, "base64url") };
  const bound = bearer(await server.issuer.token({ cnf }));
  expect([await send(stranger), await send(stranger, bound), server.ran]).toEqual([401, 401, []]);
  expect([await send(billing), await send(billing, bound)]).toEqual([200, 200]);
  expect(server.ran).toHaveLength(2);
});
