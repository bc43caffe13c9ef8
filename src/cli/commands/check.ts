import type { Command } from "commander";
import { addConnectionOptions, command } from "./declare.js";

export function addCheckCommands(program: Command): void {
  const check = command(program, "check", "check an agent's conformance and security, and say what to fix", {
    examples: [
      "check http://127.0.0.1:4100",
      'check https://orders.example.com --token "$ALICE" --keys orders.jwks.json',
      'check https://orders.example.com --token "$ALICE" --second-token "$BOB" --send "Hello"',
    ],
    exits: { 0: "no fault was found", 1: "the agent has a fault, or is unreachable" },
  })
    .argument("<url>", "the URL of the agent or its card")
    .option("--send <text>", "start real tasks with this text, to test streaming and deduplication")
    .option("-s, --skill <id>", "the skill for those tasks")
    .option("--second-token <token>", "another caller's token, to test isolation (default: $LEGATE_SECOND_TOKEN)")
    .option("--protocol <version>", "check only this A2A version; 0.3 even if the card omits it")
    .option("--strict", "count warnings as faults")
    .action(async (url, options) => (await import("../check/check.js")).check(url, options));
  addConnectionOptions(check);

  const profile = command(program, "profile", "print the compatibility profile of an agent or of this deployment", {
    examples: ["profile > profile.json", "profile https://fraud.example.com --compare fraud.profile.json"],
    exits: { 1: "the profile differs from the saved one, or the request failed" },
    json: "the comparison as JSON (a profile is always JSON)",
  })
    .argument("[url]", "the URL of the agent or its card (default: the configured deployment)")
    .option("--compare <file>", "compare with this saved profile")
    .action(async (url, options) => (await import("../check/profile.js")).profile(url, options));
  addConnectionOptions(profile);
}
