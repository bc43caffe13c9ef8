// Look-alikes of each provider's tokens, written from its documented claims.
import { SignJWT } from "jose";
import { parse } from "yaml";
import { blocksOf } from "../docs/pages.js";
import { createIssuer } from "./issuer.js";

const now = Math.floor(Date.now() / 1000);
const API = "66666666-7777-8888-9999-000000000000";
const ORDERS = "https://orders.example.com";

/**
 * `user(name, app, scopes)` and `service(app, scopes)` return an access token's claims, and `idToken(name)` those of a
 * sign-in with the role `staff`. `userId` and `serviceId` return the names that Legate should find. Where tokens carry no
 * scopes, `subject` returns what `grants` lists.
 */
export const PROVIDERS = {
  entra: {
    user: (name, app, scopes) => ({
      ...{ aud: API, ver: "2.0", azp: app, azpacr: "1", sid: "s1", scp: "access_as_user", roles: scopes },
      ...{ sub: `${name}-at-api`, oid: `oid-${name}`, preferred_username: `${name}@example.com` },
    }),
    service: (app, roles) => ({
      aud: API,
      ver: "2.0",
      azp: app,
      azpacr: "1",
      sub: `sp-${app}`,
      oid: `sp-${app}`,
      roles,
    }),
    idToken: (name) => ({ sub: `${name}-at-console`, oid: `oid-${name}`, roles: ["staff"] }),
    userId: (name) => `oid-${name}`,
  },
  okta: {
    header: { typ: undefined },
    user: (name, cid, scp) => ({
      ...{ aud: "api://default", ver: 1, cid, scp, auth_time: now },
      ...{ sub: `${name}@example.com`, uid: `00u${name}` },
    }),
    service: (cid, scp) => ({ aud: "api://default", ver: 1, cid, sub: cid, scp }),
    idToken: (name) => ({ sub: `00u${name}`, preferred_username: `${name}@example.com`, groups: ["staff"] }),
    userId: (name) => `00u${name}`,
  },
  auth0: {
    user: (name, azp, permissions) => ({
      ...{ aud: [ORDERS, "https://acme.eu.auth0.com/userinfo"], sub: `auth0|${name}` },
      ...{ azp, scope: "openid profile", permissions },
    }),
    service: (azp, permissions) => ({
      aud: ORDERS,
      sub: `${azp}@clients`,
      azp,
      gty: "client-credentials",
      permissions,
    }),
    idToken: (name) => ({ sub: `auth0|${name}`, "https://example.com/roles": ["staff"] }),
    console: { rolesClaim: "https://example.com/roles" },
    userId: (name) => `auth0|${name}`,
  },
  keycloak: {
    user: (name, azp, roles) => ({
      ...{ aud: ["orders", "account"], typ: "Bearer", azp, sid: "s1", scope: "openid profile email" },
      ...{ sub: `id-${name}`, preferred_username: name, realm_access: { roles: ["Order Desk", ...roles] } },
    }),
    service: (azp, roles) => ({
      ...{ aud: ["orders", "account"], typ: "Bearer", azp, client_id: azp, clientHost: "10.0.0.7", scope: "profile" },
      ...{ sub: `id-${azp}`, preferred_username: `service-account-${azp}` },
      resource_access: { orders: { roles }, account: { roles: ["legate.admin"] } },
    }),
    idToken: (name) => ({ sub: `id-${name}`, preferred_username: name, realm_access: { roles: ["staff"] } }),
    userId: (name) => `id-${name}`,
  },
  cognito: {
    header: { typ: undefined },
    audience: ["shop", "rival", "portal", "ops"],
    user: (name, client_id, groups) => ({
      ...{ token_use: "access", client_id, scope: "openid", auth_time: now },
      ...{ sub: `id-${name}`, username: name, "cognito:groups": groups },
    }),
    service: (client_id, scopes) => ({
      ...{ token_use: "access", client_id, sub: client_id, auth_time: now },
      scope: scopes.map((scope) => `orders/${scope}`).join(" "),
    }),
    idToken: (name) => ({ sub: `id-${name}`, token_use: "id", "cognito:groups": ["staff"] }),
    userId: (name) => `id-${name}`,
  },
  google: {
    audience: ["shop", "rival", "portal"],
    user: (name, app) => ({
      ...{ aud: app, azp: app, sub: `10${name}`, at_hash: "aGFzaA", hd: "example.com" },
      ...{ email: `${name}@example.com`, email_verified: true },
    }),
    service: (app) => ({
      ...{ aud: ORDERS, azp: `11${app}`, sub: `11${app}` },
      ...{ email: `${app}@acme.iam.gserviceaccount.com`, email_verified: true },
    }),
    idToken: (name) => ({ sub: `10${name}`, email: `${name}@example.com`, email_verified: true }),
    subject: (name, isUser) => (isUser ? `${name}@example.com` : `${name}@acme.iam.gserviceaccount.com`),
    userId: (name) => `10${name}`,
    serviceId: (app) => `11${app}`,
  },
  github: workload(
    (app) => `repo:octo-org/${app}:environment:prod`,
    (app) => ({ aud: ORDERS, repository: `octo-org/${app}`, repository_owner: "octo-org", actor: "octocat" }),
  ),
  kubernetes: workload(
    (app) => `system:serviceaccount:prod:${app}`,
    (app) => ({ aud: ["orders"], "kubernetes.io": { namespace: "prod", serviceaccount: { name: app, uid: "u1" } } }),
  ),
  spiffe: {
    ...workload(
      (app) => `spiffe://example.org/apps/${app}`,
      () => ({ aud: ["spiffe://example.org/orders"], iss: undefined }),
    ),
    header: { typ: "JOSE" },
    keyUse: "jwt-svid",
  },
};

function workload(subject, claims) {
  return { subject, serviceId: subject, service: (app) => ({ sub: subject(app), ...claims(app) }) };
}

/** The manual's entry for a provider, with test keys, and a way to sign its tokens. */
export async function lookAlike(name) {
  const { header, keyUse, audience = [] } = PROVIDERS[name];
  const { code } = blocksOf("yaml").find(({ code }) => code.includes(`- provider: ${name}\n`));
  const [documented] = parse(code).auth.issuers;
  const { config, privateKey } = await createIssuer();
  const jwks = { keys: config.jwks.keys.map((key) => ({ ...key, use: keyUse ?? "sig" })) };
  const entry = { ...documented, jwks, audience: [documented.audience, audience].flat(2) };
  const fixed = { google: "https://accounts.google.com", github: "https://token.actions.githubusercontent.com" };
  const sign = (claims) =>
    new SignJWT({ iss: entry.issuer ?? fixed[name], iat: now, exp: now + 3600, ...claims })
      .setProtectedHeader({ alg: "ES256", kid: "test", typ: "JWT", ...header })
      .sign(privateKey);
  return { entry, sign };
}
