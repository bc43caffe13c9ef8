/** What a receiver remembers of each webhook, and its tokens. */

/** Plain JSON, with no token in it. */
export interface WebhookState {
  /** Hashes of the tokens that are accepted, oldest first. */
  tokens: string[];
  /** When the newest was made, in ms since the epoch. */
  issuedAt: number;
  taskId?: string | undefined;
  /** The last delivery that was handed over. Deliveries come in order, so one is enough to tell a duplicate. */
  last?: { serial: string; number: number };
}

/** A Map fits, and so does a client of a key-value store. */
export interface WebhookStore {
  get(id: string): WebhookState | undefined | Promise<WebhookState | undefined>;
  set(id: string, state: WebhookState): unknown;
  delete(id: string): unknown;
}

const hex = (bytes: Uint8Array) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

/** A token begins with its webhook's id, so one URL serves any number of them. */
export const newToken = (id: string): string => `${id}.${hex(crypto.getRandomValues(new Uint8Array(32)))}`;

export const idIn = (token: string): string | undefined => /^([\da-f-]{36})\.[\da-f]{64}$/.exec(token)?.[1];

/** Hashes are what is compared, so the time that it takes says nothing of a token. */
export async function hashOf(token: string): Promise<string> {
  return hex(new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(token))));
}

/** Runs the work on each id one piece at a time. */
export function turns(): <T>(id: string, work: () => Promise<T>) => Promise<T> {
  const lasts = new Map<string, Promise<unknown>>();
  return async (id, work) => {
    const turn = (lasts.get(id) ?? Promise.resolve()).then(work, work);
    lasts.set(id, turn);
    try {
      return await turn;
    } finally {
      if (lasts.get(id) === turn) lasts.delete(id);
    }
  };
}
