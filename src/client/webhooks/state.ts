/** The state that a receiver stores for each webhook, and the format of webhook tokens. */

/** Plain JSON. It contains token hashes, but no token. */
export interface WebhookState {
  /** Hashes of the tokens that are accepted, oldest first. */
  tokens: string[];
  /** When the newest token was created, in milliseconds since the epoch. */
  issuedAt: number;
  taskId?: string | undefined;
  /** The last delivery that was handled. Deliveries arrive in order, so this is enough to detect a duplicate. */
  last?: { serial: string; number: number };
}

/** A Map works here, as does a key-value store's client. */
export interface WebhookStore {
  get(id: string): WebhookState | undefined | Promise<WebhookState | undefined>;
  set(id: string, state: WebhookState): unknown;
  delete(id: string): unknown;
}

const hex = (bytes: Uint8Array) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

/** A token starts with its webhook's id, so that one URL can serve many webhooks. */
export const newToken = (id: string): string => `${id}.${hex(crypto.getRandomValues(new Uint8Array(32)))}`;

export const parseWebhookId = (token: string): string | undefined => /^([\da-f-]{36})\.[\da-f]{64}$/.exec(token)?.[1];

/** Tokens are compared by hash, so the comparison's timing reveals nothing about them. */
export async function hashToken(token: string): Promise<string> {
  return hex(new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(token))));
}

/** Creates a lock per id: work for the same id runs one call at a time. */
export function createLocks(): <T>(id: string, work: () => Promise<T>) => Promise<T> {
  const tails = new Map<string, Promise<unknown>>();
  return async (id, work) => {
    const current = (tails.get(id) ?? Promise.resolve()).then(work, work);
    tails.set(id, current);
    try {
      return await current;
    } finally {
      if (tails.get(id) === current) tails.delete(id);
    }
  };
}
