import { z } from "zod";
import { type PublicRouteRequest, type Route, RouteResponse } from "../../bindings/routes.js";
import type { OidcConfig } from "../../config/console.js";
import { A2AError, permissionDenied } from "../../protocol/errors.js";
import type { SignInAttempt } from "../oauth-flow.js";
import { parseRequest } from "../parse-request.js";
import { type Expiring, PRIVATE_HEADERS, SIGN_IN_MS, sealedCookie } from "./cookies.js";
import { signInRules } from "./id-token.js";
import { newLinkRoute, type SignInLinks } from "./link.js";
import type { OidcClient } from "./oidc.js";
import type { ConsoleOptions } from "./options.js";
import { checkHost } from "./rebinding.js";
import { type ConsoleSessions, randomId } from "./session.js";
import { visitorCookie } from "./visitor.js";

export interface SignInOptions {
  oidc: boolean;
  link: boolean;
  /** Whether `legate console` can get a new link. */
  development: boolean;
  name?: string | undefined;
  /** Why this browser's last sign-in failed. */
  problem?: string | undefined;
}

/** `link` is the token of a task's sign-in link, to which the browser returns afterwards. */
const oidcQuery = z.object({
  link: z
    .string()
    .regex(/^[\w-]+\.[\w.-]+$/)
    .max(200)
    .optional(),
});
const linkBody = z.object({ token: z.string().max(1000) });

const json = (body: object, cookie?: string) =>
  new RouteResponse({
    headers: { ...PRIVATE_HEADERS, "content-type": "application/json", ...(cookie && { "set-cookie": cookie }) },
    body: JSON.stringify(body),
  });

const redirect = (location: string, cookie: string) =>
  new RouteResponse({ status: 303, headers: { ...PRIVATE_HEADERS, location, "set-cookie": cookie } });

export function signInRoutes(
  options: ConsoleOptions,
  sessions: ConsoleSessions,
  links: SignInLinks | undefined,
): Route[] {
  const { addresses, deployment } = options;
  const { oidc } = deployment.config.console;
  // SameSite=Lax, because the browser returns from the provider's site.
  const attempts = sealedCookie<Required<SignInAttempt> & Expiring & { link?: string | undefined }>(
    options,
    "attempt",
    "Lax",
  );
  // The error travels in a cookie rather than the URL, so that a crafted link cannot put text on the page.
  const problems = sealedCookie<{ problem: string } & Expiring>(options, "problem", "Lax");
  const visitors = visitorCookie(options);
  let provider: OidcClient | undefined;

  const route = (method: Route["method"], path: string, handle: (request: PublicRouteRequest) => unknown): Route => ({
    method,
    path: `/_legate/console/${path}`,
    public: true,
    handle(request) {
      checkHost(options, request.incoming);
      return handle(request);
    },
  });

  /** Runs `work` with the OIDC client. A failure redirects to the sign-in page, since a browser is navigating. */
  async function withProvider(config: OidcConfig, work: (provider: OidcClient) => Promise<RouteResponse>) {
    try {
      const rules = signInRules(config, deployment.config.auth?.issuers);
      provider ??= await (await import("./oidc.js")).openOidcClient(config, rules, deployment.egress);
      return await work(provider);
    } catch (error) {
      const known = error instanceof A2AError;
      if (!known) provider = undefined;
      // Log only the message: the library's errors include the response, which may hold a token.
      deployment.log.warn({ reason: (error as Error).message }, "a sign-in to the console failed");
      const problem = known ? error.message : "The identity provider gave no usable answer. The server's log says why";
      return redirect(`${addresses.publicUrl}/console/`, problems.write({ problem, expiresAt: Date.now() + 10_000 }));
    }
  }

  const oidcRoutes = (config: OidcConfig) => [
    route("GET", "oidc", ({ query }) =>
      withProvider(config, async ({ authorizationUrl }) => {
        const redirectUri = `${addresses.publicUrl}/_legate/console/oidc/callback`;
        const attempt = { state: randomId(), nonce: randomId(), verifier: randomId() + randomId(), redirectUri };
        return redirect(
          await authorizationUrl(attempt),
          attempts.write({ ...attempt, link: parseRequest(oidcQuery, query).link, expiresAt: Date.now() + SIGN_IN_MS }),
        );
      }),
    ),
    route("GET", "oidc/callback", ({ incoming }) =>
      withProvider(config, async ({ identify, redeem }) => {
        const attempt = attempts.read(incoming);
        if (!attempt) throw permissionDenied("This sign-in began in another browser, or took too long");
        const answer = new URL(incoming.url, addresses.publicUrl).searchParams;
        if (attempt.link) {
          const visitor = { person: await identify(attempt, answer), expiresAt: Date.now() + SIGN_IN_MS };
          return redirect(`${addresses.publicUrl}/_legate/sign-in/${attempt.link}`, visitors.write(visitor));
        }
        const person = await redeem(attempt, answer);
        const { cookie, key } = await sessions.begin(person);
        return redirect(`${addresses.publicUrl}/console/#key=${key}`, cookie);
      }),
    ),
  ];

  return [
    route("GET", "session", ({ incoming }) =>
      json({
        oidc: oidc !== undefined,
        link: links !== undefined,
        development: !deployment.config.auth,
        name: sessions.presented(incoming)?.name,
        problem: problems.read(incoming)?.problem,
      } satisfies SignInOptions),
    ),
    route("POST", "session", async ({ body }) => {
      if (!links) throw new A2AError("NOT_FOUND", "This server makes no sign-in links. Set console.link");
      const { cookie, key } = await sessions.begin(await links.redeem(parseRequest(linkBody, body).token));
      return json({ key }, cookie);
    }),
    route("DELETE", "session", async ({ incoming }) => json({}, await sessions.end(incoming))),
    newLinkRoute(options, links),
    ...(oidc ? oidcRoutes(oidc) : []),
  ];
}
