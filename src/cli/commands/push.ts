import type { Command } from "commander";
import { subcommand } from "../operate/subcommand.js";

const letters = () => import("../push/dead-letters.js");

export function addPushCommands(program: Command): void {
  const push = program.command("push").description("list and replay dead letters, and deliver webhooks");
  const scoped = (name: string, description: string) =>
    subcommand(push, name, description).option("--tenant <name>", "only in this tenant (default: in all)");
  scoped("list", "print the webhooks whose delivery was given up, as JSON Lines").action(async (options) =>
    (await letters()).list(options),
  );
  scoped("replay", "deliver a dead letter again, and the events behind it")
    .argument("[id]", "the dead letter's id")
    .option("--all", "every dead letter")
    .action(async (id, options) => (await letters()).replay(id, options));
  subcommand(push, "deliver", "deliver an agent's webhooks and serve nothing (PostgreSQL only)")
    .argument("[agent]", "the file that legate serve is given (default: agent.ts)")
    .action(async (agentFile, options) => (await import("../push/deliver.js")).deliver(agentFile, options));
}
