/** Deletes expired audit blocks, and leaves an anchor so that the remaining blocks still verify. */
import sql from "sql-template-tag";
import { anchorMac } from "../audit/anchors.js";
import { type AuditBlock, type ChainHead, isBlockValid } from "../audit/chain.js";
import { invalidSignature } from "../keys/errors.js";
import type { Secret } from "../keys/secret.js";
import type { Storage } from "../store/store.js";

/** Blocks verified and deleted per transaction. */
const BATCH = 25;

/**
 * Deletes the blocks written before `before` and returns their number. Each is verified first, so that retention never
 * destroys evidence of tampering. Safe to run on several nodes at once. `pause` is awaited before each transaction, and
 * may throw to stop.
 */
export async function dropAuditBlocks(
  storage: Storage & { secret: Secret },
  before: number,
  pause?: () => Promise<void>,
): Promise<number> {
  const chains = await storage.database.read<{ chain: string }>(
    sql`SELECT DISTINCT chain FROM audit_blocks WHERE at < ${before}`,
  );
  let total = 0;
  for (const { chain } of chains) {
    for (let dropped = BATCH; dropped === BATCH; total += dropped) {
      await pause?.();
      dropped = await dropBatch(storage, chain, before);
    }
  }
  if (total > 0) await storage.commits.commit([], [{ action: "audit.drop", detail: { blocks: total, before } }]);
  return total;
}

async function dropBatch({ database, commits, secret }: Storage & { secret: Secret }, chain: string, before: number) {
  // A single statement, so that the anchor and the blocks come from the same snapshot.
  const [first, ...rest] = await database.read<AuditBlock & ChainHead & { anchor: string | null }>(sql`
    SELECT *, (SELECT mac FROM audit_anchors WHERE chain = ${chain}) AS anchor
    FROM audit_blocks WHERE chain = ${chain} ORDER BY number LIMIT ${BATCH}`);
  if (!first) return 0;
  let last: ChainHead | undefined;
  for (const block of [first, ...rest]) {
    if (!isBlockValid(secret, last?.mac ?? first.anchor ?? "", block)) {
      throw invalidSignature(
        "The audit log has been modified, so its expired blocks were not deleted. Run legate audit verify",
      );
    }
    if (block.at >= before) break;
    last = block;
  }
  if (!last) return 0;
  const anchor = sql`INSERT INTO audit_anchors VALUES (${chain}, ${last.number}, ${last.mac}, ${anchorMac(secret.current, last)})
    ON CONFLICT (chain) DO UPDATE SET number = excluded.number, mac = excluded.mac, seal = excluded.seal
    WHERE audit_anchors.number < excluded.number`;
  const drop = sql`DELETE FROM audit_blocks WHERE chain = ${chain} AND number <= ${last.number}`;
  const rejected = await commits.commit([{ query: anchor, required: true }, { query: drop }]);
  return rejected ? 0 : last.number - first.number + 1;
}
