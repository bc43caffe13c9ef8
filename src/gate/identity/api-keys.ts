import { hash, randomBytes } from "node:crypto";
import type { Session } from "../session.js";
import type { ApiKey } from "./config.js";
import { createSession } from "./sessions.js";

/** Lets secret scanners recognize a key, and stops a mistyped key from being sent to an issuer as a token. */
export const API_KEY_PREFIX = "legate_";

export type FindApiKey = (hash: string) => Promise<ApiKey | undefined>;

export function generateApiKey(): string {
  return API_KEY_PREFIX + randomBytes(32).toString("base64url");
}

const DEVELOPMENT_PREFIX = `${API_KEY_PREFIX}dev_`;

/** The prefix lets a production server reject the key even if its hash is in the configuration. */
export const generateDevelopmentKey = (): string => generateApiKey().replace(API_KEY_PREFIX, DEVELOPMENT_PREFIX);

export const isDevelopmentKey = (key: string): boolean =>
  key.startsWith(DEVELOPMENT_PREFIX) && key.length === DEVELOPMENT_PREFIX.length + 43;

/** Keys are long and random, so they need no slow password hash. */
export function hashApiKey(key: string): string {
  return hash("sha256", key, "hex");
}

/** The owner does not depend on the key, so a caller keeps its tasks when its key is replaced. */
export function apiKeySession(value: string, key: ApiKey): Session {
  return createSession({
    issuer: "legate:api-key",
    caller: key,
    makers: key.makers,
    expiresAt: key.expiresAt,
    credentialId: key.hash,
    credential: { kind: "apiKey", value },
  });
}
