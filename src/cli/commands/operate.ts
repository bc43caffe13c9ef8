import type { Command } from "commander";
import { deploymentCommand as command, JSON_LINES } from "./declare.js";

export function addOperateCommands(program: Command): void {
  command(program, "console", "print a new sign-in link for a running development server", { examples: ["console"] })
    .option("--url <url>", "the server (default: the one that was started in this folder)")
    .action(async (options) => (await import("../operate/console.js")).printSignInLink(options));
  addApprovals(program.command("approvals").description("list and decide the approvals that tasks wait for"));
  addKeys(program.command("keys").description("create, rotate and revoke API keys, signing keys and the secret"));
  addGate(program.command("gate").description("block callers, revoke credentials and switch off skills"));
  addAudit(program.command("audit").description("verify and export the audit log"));
  addPush(program.command("push").description("list and replay dead letters, and deliver webhooks"));
}

const DRY_RUN = ["--dry-run", "say what this would do, and change nothing"] as const;

const tenantCommand = (...declared: Parameters<typeof command>) =>
  command(...declared).option("--tenant <name>", "only in this tenant (default: in all)");

function addApprovals(approvals: Command): void {
  const load = () => import("../operate/approvals.js");
  const approvalsCommand = (name: string, description: string, example: string, json?: string) =>
    command(approvals, name, description, { examples: [example], json })
      .option("--url <url>", "the server (default: the configuration's)")
      .option("-t, --token <token>", "an approver's credential (default: $LEGATE_TOKEN, or the local approver key)");

  approvalsCommand("list", "list pending approvals, with their exact arguments", "approvals list", "JSON Lines").action(
    async (options) => (await load()).list(options),
  );
  approvalsCommand(
    "show",
    "show an approval, with its votes and what has happened since it opened",
    "approvals show ID",
  )
    .argument("<id>", "the approval's id")
    .action(async (id, options) => (await load()).show(id, options));
  approvalsCommand("approve", "approve an effect", "approvals approve ID --url https://orders.example.com")
    .argument("<id>", "the approval's id")
    .option("--args <json>", "the fields to change, or another approver's edit that you agree to, as JSON or @file")
    .option("--seen <count>", "how many of the owner's later messages you have read", Number)
    .action(async (id, options) => (await load()).approve(id, options));
  approvalsCommand("deny", "deny an effect, which ends its task", 'approvals deny ID --reason "Over budget"')
    .argument("<id>", "the approval's id")
    .option("--reason <text>", "a reason to show to the caller")
    .action(async (id, options) => (await load()).deny(id, options));
}

function addKeys(keys: Command): void {
  const load = () => import("../operate/keys.js");
  command(keys, "create", "create an API key, and print it once", {
    examples: ["keys create --agent billing --scopes orders.read orders.refund --expires-in 90d"],
  })
    .requiredOption("--agent <name>", "the calling agent that the key identifies")
    .option("--tenant <name>", "the caller's tenant", "default")
    .option("--user <name>", "the user that the agent acts for")
    .option("--scopes <scopes...>", "the key's scopes")
    .option("--expires-in <time>", "the key's lifetime, such as 90d (default: unlimited)")
    .action(async (options) => (await load()).create(options));
  command(keys, "list", "list every key, without secrets", { examples: ["keys list"], json: JSON_LINES }).action(
    async (options) => (await load()).list(options),
  );
  command(keys, "rotate", "replace an API key, the signing key or the secret", {
    examples: ["keys rotate ID --overlap 7d", "keys rotate signing", "keys rotate secret"],
  })
    .argument("<id>", 'an API key\'s id, "signing" for the signing key, or "secret" for LEGATE_SECRET')
    .option("--overlap <time>", "how long the old key stays valid (default: 1d)")
    .option("--expires-in <time>", "a new API key's lifetime (default: it expires when the old one does)")
    .option(...DRY_RUN)
    .action(async (id, options) => (await load()).rotate(id, options));
  command(keys, "revoke", "revoke a key, on every node within seconds", { examples: ["keys revoke ID"] })
    .argument("<id>", "an API key's id, or a signing key's kid; put -- before one that starts with -")
    .option("--all", "also revoke the same caller's other API keys")
    .option(...DRY_RUN)
    .action(async (id, options) => (await load()).revoke(id, options));
}

function addGate(gate: Command): void {
  const load = () => import("../operate/gate.js");
  const controlCommand = (...declared: Parameters<typeof command>) =>
    tenantCommand(...declared)
      .option(...DRY_RUN)
      .option("--force", "go ahead even if it looks like a mistake");

  controlCommand(gate, "block", "block an agent, a user, or one agent acting for one user", {
    examples: ["gate block --agent billing", "gate block --tenant acme --user alice"],
  })
    .option("--agent <name>", "the agent")
    .option("--user <name>", "the user")
    .action(async ({ agent, user, ...options }) =>
      (await load()).createControl({ kind: "caller", agent, user }, options),
    );
  controlCommand(gate, "revoke", "revoke a token, an API key, a certificate or a request-signing key", {
    examples: ["gate revoke JTI"],
  })
    .argument("<credential>", "a token or its jti, an API key or its id, or a key's or certificate's thumbprint")
    .action(async (credential, options) => (await load()).createControl({ kind: "credential", credential }, options));
  controlCommand(gate, "switch-off", "reject all work for a skill", {
    examples: ["gate switch-off refund --tenant acme"],
  })
    .argument("<skill>", "the skill's id")
    .action(async (skill, options) => (await load()).createControl({ kind: "skill", skill }, options));
  tenantCommand(gate, "list", "list the active blocks, revocations and switched-off skills", {
    examples: ["gate list"],
    json: JSON_LINES,
  }).action(async (options) => (await load()).list(options));
  command(gate, "lift", "undo a block, a revocation or a switch-off", { examples: ["gate lift ID"] })
    .argument("<id>", "the control's id")
    .action(async (id, options) => (await load()).lift(id, options));
  tenantCommand(gate, "report", "list what monitor mode would have stopped", {
    examples: ["gate report --tenant acme"],
    json: JSON_LINES,
  }).action(async (options) => (await load()).printMonitorReport(options));
}

function addAudit(audit: Command): void {
  const load = () => import("../operate/audit.js");
  const exits = { 0: "the log is intact", 1: "the log has been changed, or cannot be read" };
  command(audit, "verify", "find records that were edited, removed or reordered", {
    examples: ["audit verify --checkpoint server.log"],
    exits,
  })
    .option("--checkpoint <file>", "also detect truncation, using the checkpoints in this file or server log")
    .action(async (options) => (await load()).verify(options));
  command(audit, "checkpoint", "verify the log and print a signed checkpoint to keep elsewhere", {
    examples: ["audit checkpoint > checkpoint.jwt"],
    exits,
  }).action(async (options) => (await load()).checkpoint(options));
  tenantCommand(audit, "export", "print the log, oldest first", {
    examples: ["audit export --tenant acme --since 2030-01-31 > audit.jsonl"],
    json: "JSON Lines (the only format)",
  })
    .option("--since <time>", "only records from this time on, such as 2030-01-31T00:00:00Z")
    .option("--until <time>", "only records before this time")
    .option("--action <name>", 'only this action; * matches any text, as in "control.*"')
    .option("--by <name>", "only what this agent or user did")
    .option("--target <name>", "only what was done to this agent, user or credential")
    .action(async (options) => (await load()).exportLog(options));
}

function addPush(push: Command): void {
  const loadDeadLetters = () => import("../push/dead-letters.js");
  tenantCommand(push, "list", "list dead letters: webhooks whose delivery was given up", {
    examples: ["push list"],
    json: JSON_LINES,
  }).action(async (options) => (await loadDeadLetters()).list(options));
  tenantCommand(push, "replay", "retry a dead letter and the events queued after it", {
    examples: ["push replay ID", "push replay --all --tenant acme"],
  })
    .argument("[id]", "the dead letter's id")
    .option("--all", "every dead letter")
    .action(async (id, options) => (await loadDeadLetters()).replay(id, options));
  command(push, "deliver", "deliver an agent's webhooks without serving it (PostgreSQL only)", {
    examples: ["push deliver agent.ts --config production.yaml"],
  })
    .argument("[agent]", "the agent's file, as for legate serve (default: agent.ts)")
    .action(async (agentFile, options) => (await import("../push/deliver.js")).deliver(agentFile, options));
}
