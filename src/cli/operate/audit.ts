/** `legate audit`. It reads the store directly. */
import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { z } from "zod";
import { readCheckpoints, signCheckpoint } from "../../audit/checkpoint.js";
import { type AuditCursor, readAudit } from "../../audit/read.js";
import { type AuditVerification, type ChainHead, verifyAudit } from "../../audit/verify.js";
import { tenantName } from "../../config/operator-input.js";
import { Keyring } from "../../keys/keyring.js";
import type { Vault } from "../../keys/vault.js";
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

const exportOptions = z.object({
  tenant: tenantName.optional(),
  since: z
    .union([z.iso.date(), z.iso.datetime({ offset: true })], "must be a date, such as 2030-01-31T00:00:00Z")
    .optional(),
});

export async function exportLog(options: CommonFlags): Promise<void> {
  const { tenant, since } = parseFlags(exportOptions, options);
  await withVault(options, async ({ database }) => {
    let after: AuditCursor | undefined = { at: since ? Date.parse(since) : 0, chain: "", number: 0 };
    while (after) {
      const { entries, next } = await readAudit(database, { order: "oldest", after });
      await printJsonLines(entries.filter((entry) => tenant === undefined || entry.tenant === tenant));
      after = next;
    }
  });
}
