/** A signed list of where chains ended. Kept outside the store, it shows what is later cut off or removed. */
import { createLocalJWKSet, jwtVerify, SignJWT } from "jose";
import sql from "sql-template-tag";
import { KeyError } from "../keys/errors.js";
import type { Keyring } from "../keys/keyring.js";
import type { Database } from "../store/database.js";
import type { Head } from "./verify.js";

const TYPE = "legate-audit-checkpoint+jwt";
/** Keeps a line of the log under the 16 KiB at which collectors split it. */
const CHAINS_IN_A_LINE = 50;

export function signCheckpoint(chains: readonly Head[], { current }: Keyring): Promise<string> {
  return new SignJWT({ chains })
    .setProtectedHeader({ alg: current.algorithm, kid: current.kid, typ: TYPE })
    .setIssuedAt()
    .sign(current.privateKey);
}

/** Gives a function that makes checkpoints of the chains that have grown since it last ran, whoever writes them. */
export function checkpointer(database: Database, keyring: Keyring): () => Promise<string[]> {
  let signed = new Map<string, number>();
  return async () => {
    const heads = await readHeads(database);
    const grown = heads.filter(({ chain, number }) => number !== signed.get(chain));
    const checkpoints: string[] = [];
    while (grown.length > 0) checkpoints.push(await signCheckpoint(grown.splice(0, CHAINS_IN_A_LINE), keyring));
    signed = new Map(heads.map(({ chain, number }) => [chain, number]));
    return checkpoints;
  };
}

/** Steps from chain to chain along the index, so the number of blocks costs nothing. */
function readHeads(database: Database): Promise<Head[]> {
  return database.read(sql`
    WITH RECURSIVE chains (id) AS (
      SELECT min(chain) FROM audit_blocks
      UNION ALL SELECT (SELECT min(chain) FROM audit_blocks WHERE chain > id) FROM chains WHERE id IS NOT NULL
    ), ends (id, last) AS MATERIALIZED (SELECT id, (SELECT max(number) FROM audit_blocks WHERE chain = id) FROM chains)
    SELECT id AS chain, last AS number, (SELECT mac FROM audit_blocks WHERE chain = id AND number = last) AS mac
    FROM ends WHERE id IS NOT NULL`);
}

/** A checkpoint on a line of its own, or in a line of JSON. Text that such a line quotes cannot match. */
const IN_LINE = /(?:^\s*(?=ey)|[{,]\s*"checkpoint":\s*")([\w.-]+)/;

/**
 * The furthest that each chain had come, by the checkpoints among these lines. A key that has been rotated out still
 * vouches for what it signed. What a revoked key signed is passed over.
 */
export async function readCheckpoints(lines: AsyncIterable<string>, { all }: Keyring): Promise<Head[]> {
  const keys = createLocalJWKSet({ keys: all.map(({ publicJwk }) => publicJwk) });
  const revoked = new Set<unknown>(all.filter(({ revokedAt }) => revokedAt).map(({ kid }) => kid));
  const heads = new Map<string, Head>();
  let found = false;
  let place = 0;
  for await (const line of lines) {
    place++;
    const checkpoint = IN_LINE.exec(line)?.[1];
    if (!checkpoint) continue;
    const { payload, protectedHeader } = await jwtVerify<{ chains: Head[] }>(checkpoint, keys, { typ: TYPE }).catch(
      (cause) => {
        const problem = `On line ${place}, the checkpoint was changed, or was not signed by one of this store's keys`;
        throw new KeyError("INVALID_SIGNATURE", problem, { cause });
      },
    );
    if (revoked.has(protectedHeader.kid)) continue;
    found = true;
    for (const head of payload.chains) {
      if (head.number > (heads.get(head.chain)?.number ?? 0)) heads.set(head.chain, head);
    }
  }
  if (!found) throw new KeyError("INVALID_SIGNATURE", "The file has no checkpoint by a key that is not revoked");
  return [...heads.values()];
}
