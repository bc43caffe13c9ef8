import type { Command } from "commander";

const EXAMPLE = `
Stop the server first. Example:
  legate migrate-store sqlite:.legate/legate.db postgres://legate@db.internal/legate`;

export function addMigrateStoreCommands(program: Command): void {
  program
    .command("migrate-store")
    .description("copy a stopped SQLite deployment into an empty PostgreSQL database")
    .argument("<from>", "sqlite: and the store's path")
    .argument("<to>", "a postgres:// URL; the password may be in PGPASSWORD")
    .addHelpText("after", EXAMPLE)
    .action(async (from, to) => (await import("../migrate-store.js")).run(from, to));
}
