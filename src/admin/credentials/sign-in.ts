/** The OAuth sign-in behind `task.credential`. Its progress is encrypted in `state`, so any node can finish it. */
import { randomBytes } from "node:crypto";
import { type Route, RouteResponse } from "../../bindings/routes.js";
import type { EngineContext } from "../../engine/context.js";
import { storeCredential } from "../../engine/decisions/credentials.js";
import { CODE_MINUTES, storePendingTokens } from "../../engine/decisions/sign-in-codes.js";
import { readSlotToken } from "../../engine/decisions/slot-tokens.js";
import { requireCredentialWait } from "../../engine/machine/inputs.js";
import type { Incoming } from "../../gate/session.js";
import { A2AError, permissionDenied } from "../../protocol/errors.js";
import { PRIVATE_HEADERS, SIGN_IN_MS } from "../console/cookies.js";
import type { ConsoleOptions } from "../console/options.js";
import type { OAuthProviders } from "./oauth-providers.js";
import { createOwnerCheck } from "./sign-in-owner.js";

interface SignInState {
  task: string;
  slot: string;
  verifier: string;
  expiresAt: number;
}

export function signInRoutes(engine: EngineContext, options: ConsoleOptions, providers: OAuthProviders): Route[] {
  const { agent, clock, secret, store } = engine;
  const checkOwner = createOwnerCheck(options);

  async function findWait(link: Pick<SignInState, "task" | "slot"> | undefined) {
    const task = link && (await store.log.record(link.task));
    if (!link || task?.agent !== agent.name) throw noSuchLink();
    const wait = requireCredentialWait(task, link.slot, clock.now());
    const { provider = "" } = wait;
    if (!providers.has(provider)) throw noSuchLink();
    // Each provider has its own redirect URI, which prevents OAuth mix-up attacks.
    return { task, wait, provider, redirectUri: `${engine.publicUrl()}/_legate/oauth/${provider}/callback` };
  }

  async function begin(token: string, incoming: Incoming): Promise<RouteResponse> {
    const { task, wait, provider, redirectUri } = await findWait(readSlotToken(secret, "credential", token));
    if ((await checkOwner(task, provider, incoming)) === "unidentified") {
      // The browser signs in to Legate, then comes back to this link with the visitor cookie.
      return redirect(`${options.addresses.publicUrl}/_legate/console/oidc?link=${encodeURIComponent(token)}`);
    }
    const verifier = randomBytes(32).toString("base64url");
    const state: SignInState = { task: task.id, slot: wait.slot, verifier, expiresAt: clock.now() + SIGN_IN_MS };
    const sealed = secret.perishable.seal(JSON.stringify(state), `sign-in ${provider}`);
    const location = await providers.use(provider, (client) =>
      client.authorizationUrl({ ...wait, redirectUri, verifier, state: sealed }),
    );
    return redirect(location);
  }

  function openState(provider: string, sealed: string): SignInState {
    try {
      const state: SignInState = JSON.parse(secret.perishable.open(sealed, `sign-in ${provider}`));
      if (state.expiresAt > clock.now()) return state;
    } catch {
      // A forged state gets the same error as an expired one.
    }
    throw new A2AError("NOT_FOUND", "This sign-in is unknown or took too long. Open the sign-in link again");
  }

  async function finish(callbackProvider: string, incoming: Incoming): Promise<RouteResponse> {
    const answer = new URL(incoming.url, engine.publicUrl()).searchParams;
    const state = answer.get("state") ?? "";
    const { verifier, ...link } = openState(callbackProvider, state);
    const { task, wait, provider, redirectUri } = await findWait(link);
    if (provider !== callbackProvider) throw noSuchLink();
    // Check the owner again, because the provider's URL can be forwarded just like the link.
    const visitor = await checkOwner(task, provider, incoming);
    if (visitor === "unidentified") {
      throw permissionDenied("This sign-in began in another browser, or took too long. Open the sign-in link again");
    }
    const redeemed = providers.use(provider, (client) =>
      client.redeem({ ...wait, redirectUri, verifier, state }, answer),
    );
    const tokens = await redeemed.catch(async (error: A2AError) => {
      const detail = { provider, code: error.code };
      await store.commits.commit([], [{ action: "credential.refuse", task: task.id, detail }]);
      throw error;
    });
    const { slot } = wait;
    if (visitor === "unknown")
      return page(codePage(await storePendingTokens(engine, task, { slot, tokens }), agent.name, provider));
    const { accessToken: credential, renewal } = tokens;
    await storeCredential(engine, task, { slot, credential, renewal, by: visitor.owner });
    return page("You are signed in, and the task goes on. You can close this page.\n");
  }

  return [
    {
      method: "GET",
      path: "/_legate/sign-in/:token",
      public: true,
      handle: ({ params, incoming }) => begin(params.token as string, incoming),
    },
    {
      method: "GET",
      path: "/_legate/oauth/:provider/callback",
      public: true,
      handle: ({ params, incoming }) => finish(params.provider as string, incoming),
    },
  ];
}

const redirect = (location: string) => new RouteResponse({ status: 302, headers: { ...PRIVATE_HEADERS, location } });

const page = (body: string) =>
  new RouteResponse({ headers: { ...PRIVATE_HEADERS, "content-type": "text/plain; charset=utf-8" }, body });

const codePage = (code: string, agent: string, provider: string) => `Your code is ${code}

To finish, enter it within ${CODE_MINUTES} minutes in the application where you asked ${agent} for this task.

If someone else sent you this link or asks you for the code, close this page and tell them nothing.
The code would give their task access to your account at ${provider}.
`;

const noSuchLink = () => new A2AError("NOT_FOUND", "There is no such sign-in link");
