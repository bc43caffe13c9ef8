import type { Command } from "commander";

/** A command that works on the deployment which a configuration describes. */
export const subcommand = (parent: Command, name: string, description: string): Command =>
  parent
    .command(name)
    .description(description)
    .option("-c, --config <file>", "the configuration (default: legate.yaml, if there is one)");
