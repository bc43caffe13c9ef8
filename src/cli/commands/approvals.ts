import type { Command } from "commander";

const code = () => import("../approvals/run.js");

export function addApprovalsCommands(program: Command): void {
  const approvals = program.command("approvals").description("list and decide the approvals that tasks wait for");
  const command = (name: string, description: string) =>
    approvals
      .command(name)
      .description(description)
      .option("-c, --config <file>", "the local server's configuration (default: legate.yaml, if there is one)")
      .option("--url <url>", "the server (default: the configuration's)")
      .option("--token <token>", "an approver's credential (default: $LEGATE_TOKEN, or the local approver key)")
      .option("--json", "print JSON");

  command("list", "show what waits, with its exact arguments").action(async (options) => (await code()).list(options));
  command("approve", "let an effect happen")
    .argument("<id>", "the approval's id")
    .action(async (id, options) => (await code()).decide(id, "approve", options));
  command("deny", "refuse an effect, which ends its task")
    .argument("<id>", "the approval's id")
    .option("--reason <text>", "shown to the caller")
    .action(async (id, options) => (await code()).decide(id, "deny", options));
}
