import { exportJWK, generateKeyPair } from "jose";
import Provider from "oidc-provider";
import sql from "sql-template-tag";
import { vi } from "vitest";
import { parseConfig } from "../../src/config/index.js";
import { openDeployment } from "../../src/deployment/deployment.js";
import { idAt } from "../../src/store/ids.js";
import { putTask } from "../../src/store/task-rows.js";
import { createIssuer } from "./issuer.js";
import { loopback } from "./loopback.js";
import { host } from "./server.js";

// The provider warns that its in-memory adapter is for development.
vi.hoisted(() => ["warn", "info"].map((level) => vi.spyOn(console, level).mockImplementation(() => {})));

const signingKey = await exportJWK((await generateKeyPair("RS256", { extractable: true })).privateKey);

const ROLES = {
  viewers: ["legate.view"],
  buyers: ["legate.confirm", "purchases.make"],
  operators: ["legate.admin", "legate.approve", "legate.confirm", "legate.cancel", "purchases.make", "incident.read"],
};

const PROFILE_CLAIMS = [
  ...["name", "org", "oid", "hd", "preferred_username", "token_use"],
  ...["groups", "roles", "realm_access", "cognito:groups", "https://example.com/roles"],
];

export const OPERATOR = { sub: "olga", name: "Olga Operator", org: "acme", groups: ["operators"] };

/**
 * Hosts an agent whose console signs in at a real provider. Whoever is in `visitor.claims` is signed in there at once.
 * `keys` may be a function of the provider's issuer.
 */
export async function hostWithSignIn(agent, keys = {}, providerOptions = {}) {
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
  const own = typeof keys === "function" ? await keys(idp.url) : keys;
  const server = await host(agent, { issuer: await createIssuer({ issuer: idp.url }), console: { oidc }, ...own });
  const redirect = `${own.publicUrl ?? server.url}/_legate/console/oidc/callback`;
  const provider = new Provider(idp.url, {
    clients: [{ client_id: "console", client_secret: "s3cret", redirect_uris: [redirect] }],
    jwks: { keys: [signingKey] },
    cookies: { keys: ["test"] },
    claims: { profile: PROFILE_CLAIMS, email: ["email", "email_verified"] },
    conformIdTokenClaims: false,
    findAccount: (_, accountId) => ({ accountId, claims: () => visitor.claims }),
    pkce: { required: () => true },
    features: { devInteractions: { enabled: false } },
    ...providerOptions,
  });
  return Object.assign(server, { visitor });
}

export const pairsIn = (response) => response.headers.getSetCookie().map((cookie) => cookie.split(";")[0]);

export const PUBLIC = "https://agent.example.com/orders";

/** Goes to the provider from one node, and comes back to another. */
export async function signInByHttp(from, to = from, tamper = (cookies) => cookies) {
  const begun = await fetch(`${from.url}/_legate/console/oidc`, { redirect: "manual" });
  let [next, cookies] = [begun.headers.get("location"), []];
  while (!next.startsWith(PUBLIC)) {
    const response = await fetch(next, { redirect: "manual", headers: { cookie: cookies.join("; ") } });
    [next, cookies] = [new URL(response.headers.get("location"), next).href, [...pairsIn(response), ...cookies]];
  }
  const back = await fetch(next.replace(PUBLIC, to.url), {
    redirect: "manual",
    headers: { cookie: tamper(pairsIn(begun)).join("; ") },
  });
  const headers = {
    cookie: pairsIn(back)[0],
    "x-legate-console": back.headers.get("location").split("#key=")[1] ?? "",
  };
  const read = async (path) => (await fetch(`${from.url}/_legate/${path}`, { headers })).json();
  return { headers, cookie: back.headers.get("set-cookie"), me: await read("me"), ...(await read("console/session")) };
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
