/**
 * A checkpoint is a JWT that lists the head of each audit chain. It is kept outside the store, so that verification can
 * detect a chain that was later truncated or deleted.
 */
import { createLocalJWKSet, jwtVerify, SignJWT } from "jose";
import sql from "sql-template-tag";
import { KeyError } from "../keys/errors.js";
import type { Keyring } from "../keys/keyring.js";
import type { Database } from "../store/database.js";
import type { ChainHead } from "./chain.js";

const TYPE = "legate-audit-checkpoint+jwt";
/** Keeps a log line under 16 KiB, the size at which log collectors split lines. */
const CHAINS_PER_CHECKPOINT = 50;

export function signCheckpoint(chains: readonly ChainHead[], { current }: Keyring): Promise<string> {
  return new SignJWT({ chains })
    .setProtectedHeader({ alg: current.algorithm, kid: current.kid, typ: TYPE })
    .setIssuedAt()
    .sign(current.privateKey);
}

/** Returns a function that signs checkpoints for all chains, of any process, that have grown since its last call. */
export function createCheckpointer(database: Database, keyring: Keyring): () => Promise<string[]> {
  let signed = new Map<string, number>();
  return async () => {
    const heads = await readHeads(database);
    const grown = heads.filter(({ chain, number }) => number !== signed.get(chain));
    const checkpoints: string[] = [];
    while (grown.length > 0) checkpoints.push(await signCheckpoint(grown.splice(0, CHAINS_PER_CHECKPOINT), keyring));
    signed = new Map(heads.map(({ chain, number }) => [chain, number]));
    return checkpoints;
  };
}

/** Skips from chain to chain in the index, so the cost does not depend on the number of blocks. */
function readHeads(database: Database): Promise<ChainHead[]> {
  return database.read(sql`
    WITH RECURSIVE chains (id) AS (
      SELECT min(chain) FROM audit_blocks
      UNION ALL SELECT (SELECT min(chain) FROM audit_blocks WHERE chain > id) FROM chains WHERE id IS NOT NULL
    ), ends (id, last) AS MATERIALIZED (SELECT id, (SELECT max(number) FROM audit_blocks WHERE chain = id) FROM chains)
    SELECT id AS chain, last AS number, (SELECT mac FROM audit_blocks WHERE chain = id AND number = last) AS mac
    FROM ends WHERE id IS NOT NULL`);
}

/** Matches a checkpoint alone on a line or as a field of a JSON log line, but not one quoted inside a JSON string. */
const CHECKPOINT_IN_LINE = /(?:^\s*(?=ey)|[{,]\s*"checkpoint":\s*")([\w.-]+)/;

/** Returns each chain's highest head among these checkpoints. A rotated key's are accepted, a revoked key's skipped. */
export async function readCheckpoints(lines: AsyncIterable<string>, { all }: Keyring): Promise<ChainHead[]> {
  const keys = createLocalJWKSet({ keys: all.map(({ publicJwk }) => publicJwk) });
  const revoked = new Set<unknown>(all.filter(({ revokedAt }) => revokedAt).map(({ kid }) => kid));
  const heads = new Map<string, ChainHead>();
  let found = false;
  let lineNumber = 0;
  for await (const line of lines) {
    lineNumber++;
    const checkpoint = CHECKPOINT_IN_LINE.exec(line)?.[1];
    if (!checkpoint) continue;
    const { payload, protectedHeader } = await jwtVerify<{ chains: ChainHead[] }>(checkpoint, keys, {
      typ: TYPE,
    }).catch((cause) => {
      const problem = `On line ${lineNumber}, the checkpoint was changed, or was not signed by one of this store's keys`;
      throw new KeyError("INVALID_SIGNATURE", problem, { cause });
    });
    if (revoked.has(protectedHeader.kid)) continue;
    found = true;
    for (const head of payload.chains) {
      if (head.number > (heads.get(head.chain)?.number ?? 0)) heads.set(head.chain, head);
    }
  }
  if (!found) throw new KeyError("INVALID_SIGNATURE", "The file has no checkpoint by a key that is not revoked");
  return [...heads.values()];
}
