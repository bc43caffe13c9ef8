/**
 * When retention deletes the start of an audit chain, it leaves an anchor: the last deleted block's position and MAC.
 * Its `seal` is a MAC of the anchor itself, so nobody without the secret can forge one to hide deleted blocks.
 */
import sql from "sql-template-tag";
import type { Key } from "../keys/key.js";
import type { Secret } from "../keys/secret.js";
import type { Storage } from "../store/store.js";
import type { ChainHead } from "./chain.js";

export interface AuditAnchor extends ChainHead {
  seal: string;
}

export const anchorMac = (key: Key, { chain, number, mac }: ChainHead): string =>
  key.mac("audit-anchor", `${chain}\n${number}\n${mac}`);

/** Retired keys are not accepted, since a leaked one could otherwise be used to delete later blocks undetected. */
export const isAnchorValid = (secret: Secret, anchor: AuditAnchor): boolean =>
  secret.verifies(anchor.seal, (key) => anchorMac(key, anchor));

/** Signs the valid anchors with the current key. A rotation calls this before it retires the older keys. */
export async function resealAnchors({ database, commits, secret }: Storage & { secret: Secret }): Promise<void> {
  const anchors = await database.read<AuditAnchor>(sql`SELECT * FROM audit_anchors`);
  const resealed = anchors
    .filter((anchor) => isAnchorValid(secret, anchor))
    .map((anchor) => {
      const query = sql`UPDATE audit_anchors SET seal = ${anchorMac(secret.current, anchor)}
        WHERE chain = ${anchor.chain} AND seal = ${anchor.seal}`;
      return commits.commit([{ query }]);
    });
  await Promise.all(resealed);
}
