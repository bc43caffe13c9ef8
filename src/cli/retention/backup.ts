/** `legate backup` and `legate mark-restored`. */
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { dataDirectory } from "../../deployment/deployment.js";
import { backUp } from "../../retention/backup.js";
import { FORGOTTEN, recordRestore } from "../../store/restore/restores.js";
import { UNMARK_MIGRATED } from "../../store/sqlite/migrated.js";
import { withDeployment } from "../deployment.js";
import { UsageError } from "../errors.js";
import type { CommonFlags } from "../options.js";
import { report } from "../output/print.js";
import { withProgress } from "../output/progress.js";
import { formatCount } from "../output/text.js";

export const backup = (folder: string, options: CommonFlags & { withSecret?: true }) =>
  withDeployment(options, async (deployment) => {
    const { config } = deployment;
    if (config.store.kind !== "sqlite")
      throw new UsageError("This copies SQLite only. Use pg_dump or a base backup, and keep LEGATE_SECRET apart");
    const secretFile = join(dataDirectory(config), "secret");
    const secret = options.withSecret && (config.secret ?? (await readFile(secretFile, "utf8")));
    const copied = await withProgress("Copying", backUp(deployment, { store: config.store.path, folder, secret }));
    const source = config.secret === undefined ? secretFile : "LEGATE_SECRET (or the secret key)";
    await report(
      options,
      { folder, ...copied, secret: { included: secret !== undefined, fingerprint: deployment.secret.fingerprint } },
      `Copied ${formatCount(copied.tasks, "task")} and ${formatCount(copied.files, "file")} to ${folder}.`,
      copied.filesGone > 0 &&
        `${formatCount(copied.filesGone, "file")} could not be copied, having been deleted during the backup.`,
      secret
        ? "It holds the secret, so whoever can read it can open every stored key, credential and file."
        : `It cannot be restored without the secret, which it does not hold. Keep a copy of ${source} somewhere else.`,
      "A server that starts on it treats it as restored, and repeats no effect of its unfinished tasks.",
      "No sweep or erasure reaches it. After a restore, run legate erase --from with the output of legate erasures.",
    );
  });

export const markRestored = (options: CommonFlags) =>
  withDeployment(options, async ({ commits }) => {
    await commits.commit([...recordRestore("declared"), UNMARK_MIGRATED].map((query) => ({ query })));
    await report(
      options,
      { restored: true, forgotten: FORGOTTEN },
      "The store now counts as restored. Unfinished tasks will pause before an effect that they might repeat.",
      "\nIt knows nothing of what happened after the copy was made:",
      ...Object.values(FORGOTTEN).map((text) => `- ${text}.`),
    );
  });
