import { randomBytes, scrypt, timingSafeEqual } from "node:crypto";
import type { Session } from "../session.js";
import type { BasicUser } from "./config.js";
import { unauthenticated } from "./errors.js";
import { createSession } from "./sessions.js";
import { limitConcurrency } from "./throttle.js";

export const BASIC_CHALLENGE = 'Basic realm="legate", charset="UTF-8"';
export const PASSWORD_HASH = /^scrypt:[0-9a-f]{32}:[0-9a-f]{64}$/;
const DUMMY_HASH = `scrypt:${"0".repeat(32)}:${"0".repeat(64)}`;

/** Returns `scrypt:SALT:HASH`, at Node's default cost. */
export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16).toString("hex");
  return `scrypt:${salt}:${(await deriveKey(password, salt)).toString("hex")}`;
}

/** Verifies the base64 credentials of HTTP Basic (RFC 7617). */
export function basicVerifier(users: readonly BasicUser[]): (value: string) => Promise<Session> {
  const byName = new Map(users.map((user) => [user.username, user]));
  const limit = limitConcurrency({ running: 1, waiting: 64 });
  return async (value) => {
    const [username = "", ...password] = Buffer.from(value, "base64").toString().split(":");
    const user = byName.get(username);
    // Hash for an unknown user too, so that timing does not reveal which users exist.
    const [, salt = "", expected = ""] = (user?.hash ?? DUMMY_HASH).split(":");
    const actual = await limit(() => deriveKey(password.join(":"), salt));
    if (!timingSafeEqual(actual, Buffer.from(expected, "hex")) || !user) {
      throw unauthenticated("The user name or password is wrong", BASIC_CHALLENGE);
    }
    return createSession({
      issuer: "legate:basic",
      caller: { ...user, agent: user.agent ?? username },
      credentialId: username,
      credential: { kind: "basic", value },
    });
  };
}

function deriveKey(password: string, salt: string): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    scrypt(password.normalize(), salt, 32, (error, key) => (error ? reject(error) : resolve(key)));
  });
}
