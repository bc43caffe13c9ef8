/** Verifies the audit log: finds blocks that were edited, deleted or reordered, and identities that were edited. */
import sql from "sql-template-tag";
import type { Vault } from "../keys/vault.js";
import { readPages } from "../store/sql-helpers.js";
import { type AuditAnchor, isAnchorValid } from "./anchors.js";
import { type AuditBlock, type ChainHead, identityMac, isBlockValid, pseudonymTime } from "./chain.js";

export type { ChainHead };

export interface AuditVerification {
  blocks: number;
  /** The last block of each chain. */
  heads: ChainHead[];
  /** Empty if the log is intact. At most 100 are listed. */
  problems: string[];
}

const PAGE = 500;
const MAX_PROBLEMS = 100;

/** Checks every chain. Pass a checkpoint's heads as `expected` to also detect truncated and deleted chains. */
export async function verifyAudit(vault: Vault, expected: readonly ChainHead[] = []): Promise<AuditVerification> {
  const { database, secret } = vault;
  const problems = new Set<string>();
  const report = (chain: string, problem: string) => {
    if (problems.size < MAX_PROBLEMS) problems.add(`Chain ${JSON.stringify(chain)}: ${problem}`);
  };
  const heads = new Map<string, ChainHead>();
  /** Advances `heads` to the anchors. Called repeatedly, since retention may delete blocks during verification. */
  async function readAnchors(which = sql`TRUE`): Promise<void> {
    const rows = await database.read<AuditAnchor>(sql`SELECT * FROM audit_anchors WHERE ${which}`);
    for (const { seal, ...anchor } of rows) {
      if (!isAnchorValid(secret, { seal, ...anchor }))
        report(anchor.chain, "its retention anchor was forged or edited");
      else if (anchor.number > (heads.get(anchor.chain)?.number ?? 0)) heads.set(anchor.chain, anchor);
    }
  }
  await readAnchors();
  const anchored = new Map(heads);

  const checkpointed = new Map(expected.map((head) => [head.chain, head]));
  let blocks = 0;
  const pages = readPages<AuditBlock & ChainHead>(database, PAGE, (last) => {
    const after = last ? sql`(chain, number) > (${last.chain}, ${last.number})` : sql`TRUE`;
    return sql`SELECT * FROM audit_blocks WHERE ${after} ORDER BY chain, number`;
  });
  for await (const page of pages) {
    for (const block of page) {
      const { chain, number, mac } = block;
      if (number > (heads.get(chain)?.number ?? 0) + 1) await readAnchors(sql`chain = ${chain}`);
      const previous = heads.get(chain) ?? { number: 0, mac: "" };
      const signed = checkpointed.get(chain);
      blocks++;
      // Retention deleted this block after the page was read.
      if (number <= previous.number && number > (anchored.get(chain)?.number ?? 0)) continue;
      if (number > previous.number + 1) report(chain, `blocks ${previous.number + 1} to ${number - 1} are missing`);
      else if (!isBlockValid(secret, previous.mac, block)) report(chain, `block ${number} was edited or moved`);
      else if (signed?.number === number && signed.mac !== mac)
        report(chain, `block ${number} is not the checkpoint's`);
      heads.set(chain, { chain, number, mac });
    }
  }
  await readAnchors();
  for (const { chain, number } of expected) {
    const end = heads.get(chain)?.number;
    if (end === undefined) report(chain, "it is in the checkpoint, and has been removed");
    else if (end < number) report(chain, `it was cut off at block ${end}, and the checkpoint has ${number}`);
  }
  for await (const pseudonym of findEditedPseudonyms(vault)) {
    if (problems.size < MAX_PROBLEMS) problems.add(`Pseudonym ${JSON.stringify(pseudonym)}: its identity was edited`);
  }
  return { blocks, heads: [...heads.values()], problems: [...problems] };
}

async function* findEditedPseudonyms({ database, secret }: Vault): AsyncGenerator<string> {
  type Row = { pseudonym: string; tenant: string; identity: string };
  const isValid = ({ pseudonym, tenant, identity }: Row) => {
    try {
      const parsed = JSON.parse(identity);
      return secret.verifies(
        parsed.mac,
        (key) => identityMac(key, pseudonym, tenant, parsed),
        pseudonymTime(pseudonym),
      );
    } catch {
      return false;
    }
  };
  const query = (last?: Row) =>
    sql`SELECT * FROM pseudonyms WHERE pseudonym > ${last?.pseudonym ?? ""} ORDER BY pseudonym`;
  for await (const page of readPages(database, PAGE, query)) {
    for (const row of page) if (!isValid(row)) yield row.pseudonym;
  }
}
