/** Rotates and revokes API keys, and says what that does, for both the API and the command line. */
import { isWorking, type StoredKey, type StoredKeys } from "../gate/identity/stored-keys.js";
import { A2AError } from "../protocol/errors.js";
import type { Principal } from "../store/audit-record.js";
import { describeCaller, type StatedEffect } from "./stated-effect.js";

interface KeyChange {
  by?: Principal | undefined;
  /** Says what the change would do, and changes nothing. */
  dryRun?: boolean | undefined;
}

const iso = (time: number) => new Date(time).toISOString();

/** The new key expires when the old one does, unless `expiresIn` is given. */
export async function rotateKey(
  apiKeys: StoredKeys,
  old: StoredKey,
  { overlap, expiresIn, by, dryRun }: KeyChange & { overlap: number; expiresIn?: number | undefined },
): Promise<StatedEffect & { id?: string; key?: string }> {
  const alreadyEnded = new A2AError("CONFLICT", "This key has already been rotated or revoked");
  if (old.retiresAt !== undefined || old.revokedAt !== undefined) throw alreadyEnded;
  const now = Date.now();
  const expiresAt = expiresIn === undefined ? old.expiresAt : now + expiresIn;
  if (expiresAt !== undefined && expiresAt <= now)
    throw new A2AError("CONFLICT", "This key has expired, so its replacement needs a new lifetime: set expiresIn");

  const oldEnd = Math.min(now + overlap, old.expiresAt ?? Number.POSITIVE_INFINITY);
  const newLife = expiresAt === undefined ? "never expires" : `expires at ${iso(expiresAt)}`;
  const oldLife = oldEnd > now ? `works until ${iso(oldEnd)}` : "no longer works";
  const stated = {
    effect: `The new key of ${describeCaller(old)} ${newLife}. The old key ${oldLife}, and its tasks continue.`,
    warnings: expiresAt !== undefined && expiresAt <= oldEnd ? ["The new key does not outlast the old one."] : [],
  };
  if (dryRun) return stated;
  const replacement = await apiKeys.rotate({ ...old, expiresAt }, overlap, by);
  if (!replacement) throw alreadyEnded;
  return { ...replacement, ...stated };
}

/** With `all`, also revokes the caller's other working keys in the store, such as one that this key replaced. */
export async function revokeKey(
  apiKeys: StoredKeys,
  key: StoredKey,
  { all, by, dryRun }: KeyChange & { all?: boolean | undefined },
): Promise<StatedEffect> {
  const others = (await apiKeys.list(key.tenant)).filter(
    (other) => other.id !== key.id && other.agent === key.agent && other.user === key.user && isWorking(other),
  );
  const [revoked, kept] = all ? [[key, ...others], []] : [[key], others];
  if (!dryRun) await Promise.all(revoked.map((each) => apiKeys.revoke(each, by)));

  const caller = describeCaller(key);
  const effect =
    revoked.length > 1
      ? `${revoked.length} keys of ${caller} stop working at once, and the tasks that they started are rejected.`
      : `This key of ${caller} stops working at once, and the tasks that it started are rejected.`;
  const warnings = kept.map(({ id, retiresAt, expiresAt }) => {
    const ends = [retiresAt, expiresAt].filter((end) => end !== undefined);
    return `The caller keeps access: its key ${id} still works${ends.length > 0 ? `, until ${iso(Math.min(...ends))}` : ""}.`;
  });
  if (revoked.some(({ hash }) => hash === by?.credentialId)) warnings.push("You are using this key yourself.");
  return { effect, warnings };
}
