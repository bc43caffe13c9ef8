import type { Command } from "commander";
import { subcommand } from "../operate/subcommand.js";

const code = () => import("../operate/keys.js");

export function addKeysCommands(program: Command): void {
  const keys = program.command("keys").description("create, rotate and revoke API keys and signing keys");
  subcommand(keys, "create", "make an API key, and print it once")
    .requiredOption("--agent <name>", "the caller that the key stands for")
    .option("--tenant <name>", "the caller's tenant", "default")
    .option("--user <name>", "the user for whom it acts")
    .option("--scopes <scopes...>", "what it may do")
    .option("--expires-in <time>", "its life, such as 90d (default: no end)")
    .action(async (options) => (await code()).create(options));
  subcommand(keys, "list", "print every key's details as JSON Lines, without secrets").action(async (options) =>
    (await code()).list(options),
  );
  subcommand(keys, "rotate", "replace a key")
    .argument("<id>", 'an API key\'s id, or "signing" for the key that signs')
    .option("--overlap <time>", "how long the old key stays good (default: 1d)")
    .action(async (id, options) => (await code()).rotate(id, options));
  subcommand(keys, "revoke", "withdraw a key, on every node within seconds")
    .argument("<id>", "an API key's id, or a signing key's kid; put -- before one that starts with -")
    .action(async (id, options) => (await code()).revoke(id, options));
}
