import type { Command } from "commander";
import { subcommand } from "../operate/subcommand.js";

const code = () => import("../operate/audit.js");

export function addAuditCommands(program: Command): void {
  const audit = program.command("audit").description("verify and export the audit log");
  subcommand(audit, "verify", "find records that were edited, removed or reordered")
    .option("--checkpoint <file>", "also find what has been cut off since this checkpoint")
    .action(async (options) => (await code()).verify(options));
  subcommand(audit, "checkpoint", "verify the log and print a signed checkpoint, to be kept elsewhere").action(
    async (options) => (await code()).checkpoint(options),
  );
  subcommand(audit, "export", "print the log as JSON Lines, oldest first")
    .option("--tenant <name>", "only this tenant's records")
    .option("--since <time>", "only records from this time on, such as 2030-01-31T00:00:00Z")
    .action(async (options) => (await code()).exportLog(options));
}
