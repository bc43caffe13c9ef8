import type { StreamResponse } from "../../protocol/types.js";
import type { TrustedKeys } from "../discovery/verify.js";
import { unsent } from "../errors.js";
import type { NetworkOptions } from "../transport.js";
import { getHeaders, parseDeliveryId, parseEvent, readBody, WebhookRejected, type WebhookRequest } from "./delivery.js";
import { createSignerCheck } from "./signer.js";
import { createLocks, hashToken, newToken, parseWebhookId, type WebhookState, type WebhookStore } from "./state.js";

export interface ReceiverOptions extends NetworkOptions {
  /** Where the agent reaches this receiver. Signatures cover it. */
  url: string;
  /** The agent's JWK set, or its URL: `https://agent.example.com/.well-known/jwks.json`. */
  keys: TrustedKeys | string | URL;
  /** In memory by default. A receiver that must outlive its process needs a durable one. */
  store?: WebhookStore;
  /** The maximum size of a delivery. 64 MiB by default. */
  maxBytes?: number;
  /** Replaces tokens on a schedule. */
  rotation?: TokenRotation;
}

export interface TokenRotation {
  /** In milliseconds. Once a webhook's token is this old, the next event triggers a rotation. */
  every: number;
  /** Registers the new token with the agent. If this throws, the old token stays in use for another period. */
  register(taskId: string, webhook: WebhookConfig): unknown;
}

/** For `client.addWebhook`, or a send's `webhook` option. */
export interface WebhookConfig {
  id: string;
  url: string;
  token: string;
}

export interface ReceivedEvent {
  event: StreamResponse;
  taskId: string;
  webhookId: string;
  /** The same on every attempt to deliver this event to this webhook. */
  deliveryId: string;
}

/** Respond to the request with `status` and `body`. The other fields are present only for a new event. */
export type Receipt = { status: number; body: string } & (ReceivedEvent | { event?: undefined });

export interface WebhookReceiver {
  /** Creates a webhook with its own token. Without `taskId`, it is bound to the task of its first delivery. */
  create(options?: { taskId?: string }): Promise<WebhookConfig>;
  /** Creates a new token, which you must send to the agent. The old token is accepted until the new one is used. */
  rotate(id: string): Promise<WebhookConfig>;
  forget(id: string): Promise<void>;
  /**
   * Verifies a request, and handles challenges and duplicates itself. If `handle` is given, a new event is recorded as
   * received only after `handle` resolves. If `handle` throws, so does `receive`.
   */
  receive(request: WebhookRequest, handle?: (received: ReceivedEvent) => unknown): Promise<Receipt>;
}

/** Receives a Legate agent's webhook deliveries, in any HTTP framework. */
export function webhookReceiver(options: ReceiverOptions): WebhookReceiver {
  const { url, keys, rotation, store = new Map<string, WebhookState>(), maxBytes = 64 * 2 ** 20 } = options;
  if (!URL.canParse(url)) throw unsent("INVALID_OPTION", "url must be the receiver's absolute URL");
  if (rotation && !(rotation.every > 0))
    throw unsent("INVALID_OPTION", "rotation.every must be a positive number of ms");
  const checkSigner = createSignerCheck(keys, options);
  // Two locks, because a handler may rotate or forget its own webhook and must not deadlock.
  const [handling, changing] = [createLocks(), createLocks()];

  const update = (id: string, change: (state: WebhookState) => WebhookState) =>
    changing(id, async () => {
      const state = await store.get(id);
      if (state) await store.set(id, change(state));
      return state !== undefined;
    });

  async function stateFor(id: string, hash: string): Promise<WebhookState> {
    const state = id ? await store.get(id) : undefined;
    if (!state?.tokens.includes(hash)) throw new WebhookRejected(401, "The token is not one of this receiver's");
    return state;
  }

  async function rotate(id: string): Promise<WebhookConfig> {
    const token = newToken(id);
    const hash = await hashToken(token);
    const known = await update(id, (state) => ({ ...state, tokens: [...state.tokens, hash], issuedAt: Date.now() }));
    if (known) return { id, url, token };
    throw unsent("INVALID_OPTION", "This receiver has no webhook with that id");
  }

  async function rotateIfDue({ webhookId, taskId }: ReceivedEvent, { issuedAt }: WebhookState): Promise<void> {
    if (rotation && Date.now() - issuedAt >= rotation.every) await rotation.register(taskId, await rotate(webhookId));
  }

  const accept: WebhookReceiver["receive"] = async (request, handle) => {
    const headers = getHeaders(request);
    const token = headers["a2a-notification-token"] ?? "";
    const { "legate-challenge": challenge, "legate-delivery": deliveryId = "" } = headers;
    const webhookId = parseWebhookId(token) ?? "";
    const hash = await hashToken(token);
    // Check the token first, so that an unauthenticated request cannot cause a body read or a key fetch.
    await stateFor(webhookId, hash);
    const body = await readBody(request, maxBytes);
    await checkSigner({ method: "POST", url, headers, body }, challenge ? "legate-challenge" : "legate-delivery");
    if (challenge) return { status: 200, body: challenge };

    const last = parseDeliveryId(deliveryId);
    const { event, taskId } = parseEvent(body);
    return handling(webhookId, async () => {
      const state = await stateFor(webhookId, hash);
      if ((state.taskId ?? taskId) !== taskId) throw new WebhookRejected(403, "This webhook expects another task");
      if (state.last?.serial === last.serial && last.number <= state.last.number) return { status: 200, body: "" };
      const received = { event, taskId, webhookId, deliveryId };
      await handle?.(received);
      await update(webhookId, ({ tokens, issuedAt }) => ({
        tokens: tokens.slice(Math.max(tokens.indexOf(hash), 0)),
        issuedAt,
        taskId,
        last,
      }));
      // The event is already recorded as received, so a failed rotation must not stop it from being returned.
      await rotateIfDue(received, state).catch(() => {});
      return { status: 200, body: "", ...received };
    });
  };

  return {
    async create({ taskId } = {}) {
      const id = crypto.randomUUID();
      const token = newToken(id);
      await store.set(id, { tokens: [await hashToken(token)], issuedAt: Date.now(), taskId });
      return { id, url, token };
    },

    rotate,

    forget: (id) => changing(id, async () => void (await store.delete(id))),

    receive: (request, handle) =>
      accept(request, handle).catch((error) => {
        if (error instanceof WebhookRejected) return { status: error.status, body: error.message };
        throw error;
      }),
  };
}
