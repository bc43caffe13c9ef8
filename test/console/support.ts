import { exportJWK, generateKeyPair } from "jose";
import Provider from "oidc-provider";
import sql from "sql-template-tag";
import { vi } from "vitest";
import { parseConfig } from "../../src/server/config/index.js";
import { openDeployment } from "../../src/server/deployment.js";
import { idAt } from "../../src/store/ids.js";
import { putTask } from "../../src/store/task-rows.js";
import { createIssuer } from "../support/issuer.js";
import { loopback } from "../support/loopback.js";
import { host } from "../support/server.js";

// The provider warns that its in-memory adapter is for development.
vi.hoisted(() => ["warn", "info"].map((level) => vi.spyOn(console, level).mockImplementation(() => {})));

const signingKey = await exportJWK((await generateKeyPair("RS256", { extractable: true })).privateKey);

const ROLES = {
  viewers: ["legate.view"],
  buyers: ["legate.confirm", "purchases.make"],
  operators: ["legate.admin", "legate.approve", "legate.confirm", "legate.cancel", "purchases.make", "incident.read"],
};

export const OPERATOR = { sub: "olga", name: "Olga Operator", org: "acme", groups: ["operators"] };

/** Hosts an agent whose console signs in at a real provider. Whoever is in `visitor.claims` is signed in there at once. */
export async function hostWithSignIn(agent, keys = {}) {
  const visitor = { claims: OPERATOR };
  const idp = await loopback(async (request, response) => {
    if (!request.url.startsWith("/interaction/")) return provider.callback()(request, response);
    if (!visitor.claims) return provider.interactionFinished(request, response, { error: "access_denied" });
    const accountId = visitor.claims.sub;
    const grant = new provider.Grant({ accountId, clientId: "console" });
    grant.addOIDCScope("openid profile email");
    await provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  });
  const oidc = { issuer: idp.url, clientId: "console", clientSecret: "s3cret", tenantClaim: "org", roles: ROLES };
  const server = await host(agent, { issuer: await createIssuer({ issuer: idp.url }), console: { oidc }, ...keys });
  const redirect = `${keys.publicUrl ?? server.url}/_legate/console/oidc/callback`;
  const provider = new Provider(idp.url, {
    clients: [{ client_id: "console", client_secret: "s3cret", redirect_uris: [redirect] }],
    jwks: { keys: [signingKey] },
    cookies: { keys: ["test"] },
    claims: { profile: ["name", "org", "groups"], email: ["email"] },
    conformIdTokenClaims: false,
    findAccount: (_, accountId) => ({ accountId, claims: () => visitor.claims }),
    pkce: { required: () => true },
    features: { devInteractions: { enabled: false } },
  });
  return Object.assign(server, { visitor });
}

/** Stores copies of a task, one a millisecond from `from` on, beside the running server. */
export async function copyTask({ config }, id, { count, from }) {
  const deployment = await openDeployment(parseConfig(config), { serving: false });
  const [{ record }] = await deployment.database.read(sql`SELECT record FROM tasks WHERE id = ${id}`);
  const task = JSON.parse(record);
  const copies = Array.from({ length: count }, (_, index) => {
    const createdAt = from + index;
    return putTask({ ...task, id: idAt(createdAt) + id.slice(13), version: 1, createdAt, updatedAt: createdAt + 25 });
  });
  await deployment.commits.commit(copies).finally(deployment.close);
}
