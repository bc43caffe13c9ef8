import type { Command } from "commander";

export function addPeersCommands(_program: Command): void {}
