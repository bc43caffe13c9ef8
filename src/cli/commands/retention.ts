import type { Command } from "commander";
import { subcommand } from "../operate/subcommand.js";

const examples = (...lines: string[]) => `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`;

const selecting = (command: Command) =>
  command
    .option("--task <id>", "one task")
    .option("--tenant <name>", "a whole tenant, or the tenant of --user")
    .option("--user <name>", "one user of that tenant, through any agent")
    .option("--issuer <issuer>", "only this issuer's user of that name");

export function addRetentionCommands(program: Command): void {
  selecting(subcommand(program, "erase", "remove a task, a user or a tenant, for good"))
    .option("--from <file>", "apply these recorded erasures again, after a restore")
    .option("--dry-run", "only say what would be removed")
    .option("-y, --yes", "do not ask first")
    .option("--no-vacuum", "do not rewrite a SQLite file, which holds up writes; traces may then remain in it")
    .option("--json", "print the result as JSON")
    .addHelpText(
      "after",
      examples(
        "legate erase --tenant acme --user alice --dry-run",
        "legate erase --tenant acme --user alice --yes && legate erasures > erasures.jsonl",
        "legate erase --from erasures.jsonl",
      ),
    )
    .action(async (options) => (await import("../retention/erase.js")).run(options));

  subcommand(program, "erasures", "print the record of erasures, which names nobody, to be kept beside the backups")
    .option("--json", "the same: the record is always JSON Lines")
    .addHelpText("after", examples("legate erasures > erasures.jsonl"))
    .action(async (options) => (await import("../retention/record.js")).list(options));

  selecting(subcommand(program, "export", "write out what is stored for a task, a user or a tenant"))
    .argument("<folder>", "a new folder, for data.jsonl and files/")
    .option("--json", "print the result as JSON")
    .addHelpText(
      "after",
      examples("legate export --tenant acme --user alice alice-export", "legate export --tenant acme acme-export"),
    )
    .action(async (folder, options) => (await import("../retention/export.js")).run(folder, options));

  subcommand(program, "backup", "copy a SQLite deployment and its files, also while it runs")
    .argument("<folder>", "a new folder")
    .option("--with-secret", "put the secret in it too, so that whoever has the backup can open all of it")
    .option("--json", "print the result as JSON")
    .addHelpText("after", examples("legate backup backups/2030-01-31", "legate backup --with-secret /mnt/vault/legate"))
    .action(async (folder, options) => (await import("../retention/backup.js")).run(folder, options));
}
