import type { Command } from "commander";
import { PROTOCOL_VERSIONS } from "../../protocol/versions.js";
import { command, reaching } from "./declare.js";

export function addCheckCommands(program: Command): void {
  const check = command(program, "check", "examine an agent that you run, and say what to fix", {
    examples: [
      "check http://127.0.0.1:4100",
      'check https://orders.example.com --token "$ALICE" --keys orders.jwks.json',
      'check https://orders.example.com --token "$ALICE" --second-token "$BOB" --send "Hello"',
    ],
    exits: { 0: "the agent is sound", 1: "it has a fault, or is out of reach" },
  })
    .argument("<url>", "the agent, or its card")
    .option("--send <text>", "start real tasks with this text, to try streams and duplicates")
    .option("-s, --skill <id>", "the skill for those tasks")
    .option("--second-token <token>", "another caller's token, to try isolation (default: $LEGATE_SECOND_TOKEN)")
    .option(
      "--protocol <version>",
      `examine only ${PROTOCOL_VERSIONS.join(" or ")}, or speak 0.3 whatever the card says`,
    )
    .option("--strict", "count warnings as faults")
    .action(async (url, options) => (await import("../check/check.js")).check(url, options));
  reaching(check);

  const profile = command(program, "profile", "print the compatibility profile of an agent or of this deployment", {
    examples: ["profile > profile.json", "profile https://fraud.example.com --compare fraud.profile.json"],
    exits: { 1: "it differs from the saved profile, or cannot be made" },
    json: "a comparison as JSON; a profile always is",
  })
    .argument("[url]", "the agent, or its card (default: the deployment that the configuration describes)")
    .option("--compare <file>", "say how it differs from this saved profile")
    .action(async (url, options) => (await import("../check/profile.js")).profile(url, options));
  reaching(profile);
}
