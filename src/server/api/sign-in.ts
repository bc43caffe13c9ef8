/** The sign-in link of `task.credential`. All that a sign-in must remember is sealed in its `state`, so any node can finish it. */
import { randomBytes } from "node:crypto";
import { type Route, RouteResponse } from "../../bindings/routes.js";
import type { EngineContext } from "../../engine/context.js";
import { awaitedCredential, storeCredential } from "../../engine/decisions/credentials.js";
import { readLink } from "../../engine/links.js";
import { A2AError } from "../../protocol/errors.js";
import type { OAuthProvider } from "../config/oauth.js";
import type { Deployment } from "../deployment.js";
import type { OAuthClient } from "./oauth-client.js";

interface State {
  task: string;
  slot: string;
  verifier: string;
  expiresAt: number;
}

/** How long a user may take at the provider. The link itself lasts as long as the task waits. */
const SIGN_IN_MS = 15 * 60_000;
const PRIVATE = { "cache-control": "no-store", "referrer-policy": "no-referrer" };

export function signInRoutes(engine: EngineContext, { config, egress }: Deployment): Route[] {
  const { agent, clock, log, secret, store } = engine;
  const clients = new Map<string, OAuthClient>();

  async function awaited(link: Pick<State, "task" | "slot"> | undefined) {
    const task = link && (await store.log.record(link.task));
    if (!link || task?.agent !== agent.name) throw noSuchLink();
    const wait = awaitedCredential(task, link.slot, clock.now());
    const { provider = "" } = wait;
    if (!Object.hasOwn(config.oauth, provider)) throw noSuchLink();
    // Each provider has its own, so that one cannot pass its answer off as another's.
    return { task, wait, provider, redirectUri: `${engine.publicUrl()}/_legate/oauth/${provider}/callback` };
  }

  async function withClient<T>(name: string, work: (client: OAuthClient) => Promise<T>): Promise<T> {
    try {
      const { openOAuthClient } = await import("./oauth-client.js");
      const client = clients.get(name) ?? (await openOAuthClient(config.oauth[name] as OAuthProvider, egress));
      clients.set(name, client);
      return await work(client);
    } catch (error) {
      if (error instanceof A2AError) throw error;
      clients.delete(name);
      // The message alone: the library's errors carry the response, which may hold a token.
      log.warn({ provider: name, reason: (error as Error).message }, "a sign-in failed");
      throw new A2AError(
        "UNAVAILABLE",
        `The provider ${name} gave no usable answer. Open the sign-in link to try again`,
      );
    }
  }

  async function begin(token: string): Promise<RouteResponse> {
    const { task, wait, provider, redirectUri } = await awaited(readLink(secret, "credential", token));
    const verifier = randomBytes(32).toString("base64url");
    const state: State = { task: task.id, slot: wait.slot, verifier, expiresAt: clock.now() + SIGN_IN_MS };
    const sealed = secret.perishable.seal(JSON.stringify(state), `sign-in ${provider}`);
    const location = await withClient(provider, (client) =>
      client.authorizationUrl({ ...wait, redirectUri, verifier, state: sealed }),
    );
    return new RouteResponse({ status: 302, headers: { ...PRIVATE, location } });
  }

  function opened(provider: string, sealed: string): State {
    try {
      const state: State = JSON.parse(secret.perishable.open(sealed, `sign-in ${provider}`));
      if (state.expiresAt > clock.now()) return state;
    } catch {
      // Forged and expired get one answer.
    }
    throw new A2AError("NOT_FOUND", "This sign-in is unknown or took too long. Open the sign-in link again");
  }

  async function finish(named: string, answer: URLSearchParams): Promise<RouteResponse> {
    const state = answer.get("state") ?? "";
    const { verifier, ...link } = opened(named, state);
    const { task, wait, provider, redirectUri } = await awaited(link);
    if (provider !== named) throw noSuchLink();
    const redeemed = withClient(provider, (client) => client.redeem({ ...wait, redirectUri, verifier, state }, answer));
    const credential = await redeemed.catch(async (error: A2AError) => {
      const detail = { provider, code: error.code };
      await store.commits.commit([], [{ action: "credential.refuse", task: task.id, detail }]);
      throw error;
    });
    await storeCredential(engine, task, { slot: wait.slot, credential });
    const headers = { ...PRIVATE, "content-type": "text/plain; charset=utf-8" };
    return new RouteResponse({ headers, body: "You are signed in, and the task goes on. You can close this page.\n" });
  }

  return [
    {
      method: "GET",
      path: "/_legate/sign-in/:token",
      public: true,
      handle: ({ params }) => begin(params.token as string),
    },
    {
      method: "GET",
      path: "/_legate/oauth/:provider/callback",
      public: true,
      handle: ({ params, incoming }) =>
        finish(params.provider as string, new URL(incoming.url, engine.publicUrl()).searchParams),
    },
  ];
}

const noSuchLink = () => new A2AError("NOT_FOUND", "There is no such sign-in link");
