/**
 * When retention deletes the start of an audit chain, it leaves an anchor: the last deleted block's position and MAC.
 * The anchor's `seal` is a MAC too, so blocks that anyone else deletes are detected.
 */
import sql from "sql-template-tag";
import type { Key } from "../keys/key.js";
import type { Secret } from "../keys/secret.js";
import type { Storage } from "../store/store.js";
import type { Head } from "./chain.js";

export interface Anchor extends Head {
  seal: string;
}

export const anchorSeal = (key: Key, { chain, number, mac }: Head): string =>
  key.mac("audit-anchor", `${chain}\n${number}\n${mac}`);

/** Retired keys are not accepted, since a leaked one could otherwise be used to delete later blocks undetected. */
export const isAnchorWhole = (secret: Secret, anchor: Anchor): boolean =>
  secret.verifies(anchor.seal, (key) => anchorSeal(key, anchor));

/** Signs the valid anchors with the current key. A rotation calls this before it retires the older keys. */
export async function resealAnchors({ database, commits, secret }: Storage & { secret: Secret }): Promise<void> {
  const anchors = await database.read<Anchor>(sql`SELECT * FROM audit_anchors`);
  const resealed = anchors
    .filter((anchor) => isAnchorWhole(secret, anchor))
    .map((anchor) => {
      const query = sql`UPDATE audit_anchors SET seal = ${anchorSeal(secret.current, anchor)}
        WHERE chain = ${anchor.chain} AND seal = ${anchor.seal}`;
      return commits.commit([{ query }]);
    });
  await Promise.all(resealed);
}
