#!/usr/bin/env node
// A file in commands/ only declares its commands. Each imports its code when it runs, so that help is instant.
import { createRequire } from "node:module";
import { addApprovalsCommands } from "./commands/approvals.js";
import { addAuditCommands } from "./commands/audit.js";
import { addCallCommands } from "./commands/call.js";
import { addGateCommands } from "./commands/gate.js";
import { addGuardCommands } from "./commands/guard.js";
import { addKeysCommands } from "./commands/keys.js";
import { addMigrateStoreCommands } from "./commands/migrate-store.js";
import { addPeersCommands } from "./commands/peers.js";
import { addProjectCommands } from "./commands/project.js";
import { addPushCommands } from "./commands/push.js";
import { addRetentionCommands } from "./commands/retention.js";
import { addServeCommand } from "./commands/serve.js";

// Importing a CommonJS package makes Node scan it for exports first; requiring it does not.
const require = createRequire(import.meta.url);
const { Command } = require("commander") as typeof import("commander");
const { description, version } = require("../../package.json") as { description: string; version: string };

const program = new Command("legate").description(description).version(version).showHelpAfterError("See --help.");
addServeCommand(program);
addGuardCommands(program);
addProjectCommands(program);
addCallCommands(program);
addApprovalsCommands(program);
addMigrateStoreCommands(program);
addKeysCommands(program);
addAuditCommands(program);
addGateCommands(program);
addPushCommands(program);
addRetentionCommands(program);
addPeersCommands(program);

try {
  await program.parseAsync();
} catch (error) {
  const { explain } = await import("./errors.js");
  console.error(explain(error));
  // An agent's file may have opened connections or timers that would keep the process alive.
  process.exit(1);
}
