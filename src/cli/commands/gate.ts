import type { Command } from "commander";
import { subcommand } from "../operate/subcommand.js";

const code = () => import("../operate/gate.js");

export function addGateCommands(program: Command): void {
  const gate = program.command("gate").description("block callers, switch off skills and check policy");
  const scoped = (name: string, description: string) =>
    subcommand(gate, name, description).option("--tenant <name>", "only in this tenant (default: in all)");
  scoped("block", "refuse an agent, a user, or one agent acting for one user")
    .option("--agent <name>", "the agent")
    .option("--user <name>", "the user")
    .action(async ({ agent, user, ...options }) => (await code()).stop({ kind: "caller", agent, user }, options));
  scoped("revoke", "refuse a token, a certificate or a key that signs requests")
    .argument("<credential>", "a token's jti, an API key's hash, or a key's or certificate's thumbprint")
    .action(async (credential, options) => (await code()).stop({ kind: "credential", credential }, options));
  scoped("switch-off", "refuse all work for a skill")
    .argument("<skill>", "the skill's id")
    .action(async (skill, options) => (await code()).stop({ kind: "skill", skill }, options));
  scoped("list", "print the controls in force as JSON Lines").action(async (options) => (await code()).list(options));
  subcommand(gate, "lift", "undo a block, a revocation or a switch-off")
    .argument("<id>", "the control's id")
    .action(async (id, options) => (await code()).lift(id, options));
  scoped("report", "print what monitor mode would have stopped, as JSON Lines").action(async (options) =>
    (await code()).report(options),
  );
  subcommand(gate, "check", "check the policy's rules without serving them").action(async (options) =>
    (await code()).check(options),
  );
}
