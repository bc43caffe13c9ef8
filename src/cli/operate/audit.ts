/** `legate audit`. It reads the store directly. */
import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { readCheckpoints, signCheckpoint } from "../../audit/checkpoint.js";
import type { AuditCursor, AuditEntry } from "../../audit/read.js";
import { searchAudit } from "../../audit/search.js";
import { type AuditVerification, type ChainHead, verifyAudit } from "../../audit/verify.js";
import { auditFilterSchema, tenantName } from "../../config/operator-input.js";
import { Keyring } from "../../keys/keyring.js";
import type { Vault } from "../../keys/vault.js";
import { EVERY_TENANT } from "../../store/controls.js";
import { withVault } from "../deployment.js";
import { UsageError } from "../errors.js";
import { type CommonFlags, parseFlags } from "../options.js";
import { printJsonLines, report } from "../output/print.js";
import { withProgress } from "../output/progress.js";

async function verifyOrThrow(vault: Vault, expected?: ChainHead[]): Promise<AuditVerification> {
  const verification = await withProgress("Verifying the audit log", verifyAudit(vault, expected));
  if (verification.problems.length === 0) return verification;
  const message = ["The audit log has been changed", ...verification.problems].join("\n");
  throw Object.assign(new Error(message), { code: "AUDIT_CHANGED" });
}

/** Streams the file, since a server's log may be larger than memory. */
async function* readLines(file: string): AsyncIterable<string> {
  try {
    yield* createInterface({
      input: file === "-" ? process.stdin : createReadStream(file),
      crlfDelay: Number.POSITIVE_INFINITY,
    });
  } catch (cause) {
    throw new UsageError(`Cannot read ${file}: ${(cause as Error).message}`, { cause });
  }
}

export const verify = (options: CommonFlags & { checkpoint?: string }) =>
  withVault(options, async (vault) => {
    const file = options.checkpoint;
    const expected = file === undefined ? undefined : await readCheckpoints(readLines(file), await Keyring.open(vault));
    const { blocks, heads } = await verifyOrThrow(vault, expected);
    const caveat = expected ? "" : " To detect truncation too, give a server's log as --checkpoint.";
    const result = { whole: true, blocks, chains: heads.length, checkpoint: expected !== undefined };
    await report(options, result, `The audit log is whole. Blocks: ${blocks}. Chains: ${heads.length}.${caveat}`);
  });

export const checkpoint = (options: CommonFlags) =>
  withVault(options, async (vault) => {
    const keyring = await Keyring.open(vault);
    const checkpoint = await signCheckpoint((await verifyOrThrow(vault)).heads, keyring);
    await report(options, { checkpoint }, checkpoint);
  });

const exportOptions = auditFilterSchema.extend({ tenant: tenantName.optional() });

export async function exportLog(options: CommonFlags): Promise<void> {
  const { tenant, ...filter } = parseFlags(exportOptions, options);
  const inTenant = (entry: AuditEntry) =>
    tenant === undefined || entry.tenant === tenant || entry.tenant === EVERY_TENANT;
  await withVault(options, async ({ database }) => {
    let after: AuditCursor | undefined;
    do {
      const { entries, next } = await searchAudit(database, filter, { order: "oldest", after });
      await printJsonLines(entries.filter(inTenant));
      after = next;
    } while (after);
  });
}
