import type { Command } from "commander";

export function addMigrateStoreCommands(_program: Command): void {}
