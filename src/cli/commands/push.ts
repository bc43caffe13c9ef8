import type { Command } from "commander";

export function addPushCommands(_program: Command): void {}
