/** `legate erase`, and `legate erasures`, which prints the signed list that `erase --from` applies after a restore. */

import { readFile } from "node:fs/promises";
import { createInterface } from "node:readline/promises";
import type { Deployment } from "../../deployment/deployment.js";
import type { Secret } from "../../keys/secret.js";
import { type ErasurePlan, erase, planErasure, planReapply } from "../../retention/erase.js";
import { type PurgeCounts, purge } from "../../retention/purge.js";
import { type Erasure, listErasures, signErasure } from "../../store/erasures.js";
import { withDeployment } from "../deployment.js";
import { UsageError } from "../errors.js";
import type { CommonFlags } from "../options.js";
import { note, printJsonLines, report } from "../output/print.js";
import { withProgress } from "../output/progress.js";
import { formatCount } from "../output/text.js";
import { describeSubject, parseSubject, type SubjectFlags } from "./options.js";

type EraseOptions = SubjectFlags & { from?: string; dryRun?: true; yes?: true; vacuum: boolean };

/** Counts what would be removed, asks for confirmation, then erases it. */
export async function run(options: EraseOptions): Promise<void> {
  const makePlan = createPlanner(options);
  await withDeployment(options, async (deployment) => {
    const plan = await makePlan(deployment);
    const { only } = plan.selection;
    if (plan.erasures.length === 0)
      return report(options, { erasures: [] }, "All of those erasures have already been applied to this store.");

    const found = await withProgress("Counting", purge(plan.selection));
    const rewrites = options.vacuum && deployment.config.store.kind === "sqlite";
    const what = only ? describeSubject(only) : `${formatCount(plan.erasures.length, "recorded subject")} again`;
    const warning = [
      `Erasing ${what} removes ${formatTally(found)}.`,
      found.unfinished > 0 && `Unfinished: ${found.unfinished}. They are stopped, and their effects are not undone.`,
      found.unknown > 0 && `With an unknown outcome: ${found.unknown}. Nobody will be able to settle them.`,
      rewrites && "The SQLite file is then rewritten, and a running server's writes wait for that.",
    ];
    if (options.dryRun) return report(options, { found }, ...warning);
    note(warning.filter(Boolean).join("\n"));
    if (!options.yes) await confirm();

    const { removed, keys, erasures } = await withProgress("Erasing", erase(deployment, plan, options));
    await report(
      options,
      { removed, keys, erasures: erasures.map((erasure) => signErasure(deployment.secret, erasure)) },
      Object.values(removed).some(Boolean) ? `Erased ${formatTally(removed)}.` : `Nothing is stored for ${what}.`,
      keys.length > 0 &&
        `These API keys still work, and hold the name: ${keys.join(", ")}. Revoke them with legate keys revoke, and erase again.`,
      only !== undefined &&
        "Earlier backups and exports are unchanged. Keep the output of legate erasures, for a restore.",
    );
  });
}

/** Validates the options before the store is opened, and returns the function that plans the erasure. */
function createPlanner(options: EraseOptions): (deployment: Deployment) => ErasurePlan | Promise<ErasurePlan> {
  const { from, task, tenant, user, issuer } = options;
  if (from === undefined) {
    const subject = parseSubject(options);
    return (deployment) => planErasure(deployment, subject);
  }
  if ((task ?? tenant ?? user ?? issuer) !== undefined)
    throw new UsageError("--from cannot be combined with --task, --tenant, --user or --issuer");
  return async (deployment) => planReapply(deployment, await readRecord(from, deployment.secret));
}

const formatTally = ({ tasks, replies, pseudonyms }: PurgeCounts) =>
  `${formatCount(tasks, "task")} with logs and files, ${formatCount(replies, "reply", "replies")} and ${formatCount(pseudonyms, "audit pseudonym")}`;

async function confirm(): Promise<void> {
  if (!process.stdin.isTTY) throw new UsageError("Nothing was erased. There is no terminal to ask on, so add --yes");
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question("This cannot be undone. Type yes to go on: ").catch(() => "");
  terminal.close();
  if (answer.trim().toLowerCase() !== "yes") throw new UsageError("Nothing was erased");
}

export const list = (options: CommonFlags) =>
  withDeployment(options, async ({ database, secret }) =>
    printJsonLines((await listErasures(database)).map((erasure) => signErasure(secret, erasure))),
  );

async function readRecord(file: string, secret: Secret): Promise<Erasure[]> {
  const lines = (await readFile(file, "utf8")).split("\n").map((line) => line.trim());
  return lines.flatMap((line, index) => {
    const erasure = line && parseSignedLine(line, secret);
    if (erasure !== undefined) return erasure || [];
    throw new UsageError(
      `${file}:${index + 1} is not a line that legate erasures printed, in UTF-8, under this deployment's secret`,
    );
  });
}

function parseSignedLine(line: string, secret: Secret): Erasure | undefined {
  try {
    const { mac, ...erasure } = JSON.parse(line);
    return signErasure(secret, erasure).mac === mac ? erasure : undefined;
  } catch {
    return undefined;
  }
}
