import { exportJWK, generateKeyPair } from "jose";
import Provider from "oidc-provider";
import { vi } from "vitest";
import { loopback } from "../../support/loopback.js";

// The provider warns that its in-memory adapter is for development.
vi.hoisted(() => ["warn", "info"].map((level) => vi.spyOn(console, level).mockImplementation(() => {})));

const signingKey = await exportJWK((await generateKeyPair("RS256", { extractable: true })).privateKey);

/** A real provider, at which `user` signs in and consents. `rewrite` edits its token responses, and `down` fails them. */
export async function startProvider(publicUrl) {
  const crm = { user: { name: "ada", grants: "contacts calendar" }, rewrite: (body) => body, down: false };
  const { url } = await loopback(async (request, response) => {
    const { name, grants } = crm.user;
    if (crm.down) return response.writeHead(503).end();
    if (!request.url.startsWith("/interaction/")) return provider.callback()(request, response);
    if (!grants) return provider.interactionFinished(request, response, { error: "access_denied" });
    const grant = new provider.Grant({ accountId: name, clientId: "agent" });
    grant.addOIDCScope(`openid ${grants}`);
    if (!grants.includes("calendar")) grant.rejectOIDCScope("calendar");
    await provider.interactionFinished(request, response, {
      login: { accountId: name },
      consent: { grantId: await grant.save() },
    });
  });
  const client = { client_id: "agent", client_secret: "s3cret", grant_types: ["authorization_code", "refresh_token"] };
  const provider = new Provider(url, {
    clients: [{ ...client, redirect_uris: [`${publicUrl}/_legate/oauth/crm/callback`] }],
    jwks: { keys: [signingKey] },
    cookies: { keys: ["test"] },
    scopes: ["openid", "offline_access", "contacts", "calendar"],
    pkce: { required: () => true },
    features: { devInteractions: { enabled: false } },
    ttl: { AccessToken: 3600 },
    issueRefreshToken: () => true,
    rotateRefreshToken: true,
  });
  provider.use(async (context, next) => {
    await next();
    if (context.path === "/token") context.body = crm.rewrite(context.body);
  });
  return Object.assign(crm, { provider, config: { issuer: url, clientId: "agent", clientSecret: "s3cret" } });
}

/** Follows redirects with cookies. It stops before a URL that matches `until`. `reach` maps a URL to where it is served. */
export function browser(reach = (url) => url) {
  const cookies = new Map();
  return async function open(url, until = undefined) {
    if (until?.test(url)) return { url };
    const { origin } = new URL(url);
    const jar = cookies.get(origin) ?? cookies.set(origin, new Map()).get(origin);
    const response = await fetch(reach(url), { redirect: "manual", headers: { cookie: [...jar.values()].join("; ") } });
    for (const cookie of response.headers.getSetCookie()) jar.set(cookie.split("=")[0], cookie.split(";")[0]);
    const [location, text] = [response.headers.get("location"), await response.text()];
    if (location) return open(new URL(location, url).href, until);
    return { url, status: response.status, text, code: /Your code is (\w+)/.exec(text)?.[1] };
  };
}
