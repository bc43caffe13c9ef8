/** The two ways in which the audit log may lose something and still verify. */
import sql, { empty } from "sql-template-tag";
import { KeyError } from "../keys/errors.js";
import type { Secret } from "../keys/secret.js";
import { revise } from "../store/revision.js";
import type { Storage } from "../store/store.js";
import { type Block, macOf } from "./chain.js";
import { anchorSeal, type Head } from "./verify.js";

/** Blocks in one transaction. */
const STRIDE = 500;

/**
 * Drops the blocks written before `before`, from the start of each chain, and gives their number. Each is verified
 * first, so that retention never destroys the evidence of tampering. Any number of nodes may run it at once.
 */
export async function dropAuditBlocks(storage: Storage & { secret: Secret }, before: number): Promise<number> {
  const chains = await storage.database.read<{ chain: string }>(
    sql`SELECT DISTINCT chain FROM audit_blocks WHERE at < ${before}`,
  );
  let total = 0;
  for (const { chain } of chains) {
    for (let dropped = STRIDE; dropped === STRIDE; total += dropped) dropped = await dropFrom(storage, chain, before);
  }
  if (total > 0) await storage.commits.commit([], [{ action: "audit.drop", detail: { blocks: total, before } }]);
  return total;
}

async function dropFrom({ database, commits, secret }: Storage & { secret: Secret }, chain: string, before: number) {
  // One statement, so that the anchor and the blocks are of the same moment.
  const [first, ...rest] = await database.read<Block & Head & { anchor: string | null }>(sql`
    SELECT *, (SELECT mac FROM audit_anchors WHERE chain = ${chain}) AS anchor
    FROM audit_blocks WHERE chain = ${chain} ORDER BY number LIMIT ${STRIDE}`);
  if (!first) return 0;
  let last: Head | undefined;
  for (const block of [first, ...rest]) {
    if (block.mac !== macOf(secret, last?.mac ?? first.anchor ?? "", block)) {
      throw new KeyError("INVALID_SIGNATURE", "The audit log was changed, so it is kept. Run legate audit verify");
    }
    if (block.at >= before) break;
    last = block;
  }
  if (!last) return 0;
  const anchor = sql`INSERT INTO audit_anchors VALUES (${chain}, ${last.number}, ${last.mac}, ${anchorSeal(secret, last)})
    ON CONFLICT (chain) DO UPDATE SET number = excluded.number, mac = excluded.mac, seal = excluded.seal
    WHERE audit_anchors.number < excluded.number`;
  const drop = sql`DELETE FROM audit_blocks WHERE chain = ${chain} AND number <= ${last.number}`;
  return (await commits.commit([{ query: anchor, required: true }, { query: drop }]))
    ? 0
    : last.number - first.number + 1;
}

/** Deletes what ties a tenant's records, or one owner's, to names. Serving nodes then stop using the old pseudonyms. */
export async function erasePseudonyms(
  storage: Storage,
  { tenant, owner }: { tenant: string; owner?: string },
): Promise<void> {
  const query = sql`DELETE FROM pseudonyms WHERE tenant = ${tenant} ${owner === undefined ? empty : sql`AND owner = ${owner}`}`;
  await revise(storage, [{ query }], [{ action: "audit.erase", tenant }]);
}
