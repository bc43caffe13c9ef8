import type { Command } from "commander";
import { command, deploymentCommand } from "./declare.js";

const addSubjectOptions = (command: Command) =>
  command
    .option("--task <id>", "one task")
    .option("--tenant <name>", "a whole tenant, or the tenant of --user")
    .option("--user <name>", "one user of that tenant, through any agent")
    .option("--issuer <issuer>", "only this issuer's user of that name");

export function addRetentionCommands(program: Command): void {
  addSubjectOptions(
    deploymentCommand(program, "erase", "permanently erase a task, a user or a tenant", {
      examples: [
        "erase --tenant acme --user alice --dry-run",
        "legate erase --tenant acme --user alice --yes && legate erasures > erasures.jsonl",
        "erase --from erasures.jsonl",
      ],
    }),
  )
    .option("--from <file>", "apply these recorded erasures again, after a restore")
    .option("--dry-run", "show what would be erased, and stop")
    .option("-y, --yes", "do not ask for confirmation")
    .option("--no-vacuum", "skip SQLite's VACUUM, which blocks writes; erased data may remain in the file")
    .action(async (options) => (await import("../retention/erase.js")).run(options));

  deploymentCommand(program, "erasures", "print the record of erasures, to keep with the backups", {
    examples: ["erasures > erasures.jsonl"],
    json: "JSON Lines (the only format)",
  }).action(async (options) => (await import("../retention/erase.js")).list(options));

  addSubjectOptions(
    deploymentCommand(program, "export", "export the stored data of a task, a user or a tenant", {
      examples: ["export --tenant acme --user alice alice-export", "export --tenant acme acme-export"],
    }),
  )
    .argument("<folder>", "a new folder, for data.jsonl and files/")
    .action(async (folder, options) => (await import("../retention/export.js")).run(folder, options));

  deploymentCommand(program, "backup", "back up a SQLite deployment and its files, even while it runs", {
    examples: ["backup backups/2030-01-31", "backup --with-secret /mnt/vault/legate"],
  })
    .argument("<folder>", "a new folder")
    .option("--with-secret", "include the secret; anyone with the backup can then decrypt it")
    .action(async (folder, options) => (await import("../retention/backup.js")).backup(folder, options));

  deploymentCommand(
    program,
    "mark-restored",
    "mark the store as restored from a backup, so that no task repeats an effect",
    { examples: ["mark-restored", "mark-restored --config production.yaml"] },
  ).action(async (options) => (await import("../retention/backup.js")).markRestored(options));

  command(program, "migrate-store", "copy a stopped SQLite deployment into an empty PostgreSQL database", {
    examples: ["migrate-store sqlite:.legate/legate.db postgres://legate@db.internal/legate"],
  })
    .argument("<from>", "sqlite: and the store's path")
    .argument("<to>", "a postgres:// URL; the password may be in PGPASSWORD")
    .action(async (from, to, options) => (await import("../migrate-store.js")).run(from, to, options));
}
