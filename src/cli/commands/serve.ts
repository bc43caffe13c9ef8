import type { Command } from "commander";

const EXAMPLES = `
Examples:
  legate serve                          agent.ts and legate.yaml from this folder
  legate serve orders.ts --listen 8080  on 127.0.0.1:8080
  legate serve --config production.yaml`;

export function addServeCommand(program: Command): void {
  program
    .command("serve")
    .description("serve an agent over A2A")
    .argument("[agent]", "a TypeScript or JavaScript file whose default export is the agent (default: agent.ts)")
    .option("-c, --config <file>", "the configuration (default: legate.yaml, if there is one)")
    .option("-l, --listen <host:port>", "the HTTP address, in place of the configuration's")
    .addHelpText("after", EXAMPLES)
    .action(async (agentFile, options) => (await import("../serve/run.js")).run(agentFile, options));
}
