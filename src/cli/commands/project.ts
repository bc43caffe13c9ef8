import type { Command } from "commander";
import { command, deploymentCommand, repeated, SERVER_HELP } from "./declare.js";

export function addProjectCommands(program: Command): void {
  command(program, "init", "create a project with an agent, its configuration and a test", {
    examples: ["init", "init orders"],
  })
    .argument("[folder]", "the project's folder", ".")
    .action(async (folder, options) => (await import("../project/init.js")).init(folder, options));

  deploymentCommand(program, "serve", "serve one or several agents over A2A", {
    examples: [
      "serve --watch",
      "serve orders.ts --listen 8080",
      "serve support.ts billing.ts",
      "serve --config production.yaml --previous v1/agent.ts",
    ],
    ...SERVER_HELP,
  })
    .argument("[agents...]", "TypeScript or JavaScript files whose default export is an agent (default: agent.ts)")
    .option("-l, --listen <host:port>", "the HTTP address to listen on (default: the configuration's)")
    .option("--previous <file>", "an earlier version, to finish the tasks that it started (repeatable)", repeated)
    .option("-w, --watch", "restart when the code or the configuration changes")
    .action(async (agentFiles, options) =>
      options.watch
        ? (await import("../serve/watch.js")).watch(agentFiles, options)
        : (await import("../serve/run.js")).run(agentFiles, options),
    );

  addConfig(program.command("config").description("check legate.yaml, or print its JSON Schema"));
  addPolicy(program.command("policy").description("test the policy's rules, and explain a verdict"));
  addToken(program.command("token").description("debug a caller's token"));
}

function addConfig(config: Command): void {
  deploymentCommand(config, "check", "check the configuration and its rules, without serving", {
    examples: ["config check", "config check --config production.yaml"],
    exits: { 0: "the configuration is valid", 1: "it is not valid" },
  }).action(async (options) => (await import("../project/config-check.js")).check(options));
  command(config, "schema", "print the JSON Schema of legate.yaml", {
    examples: ["config schema > legate.schema.json"],
    json: "JSON (the only format)",
  }).action(async () => (await import("../project/schema.js")).printSchema());
}

const addAgentFileOption = (declared: Command) =>
  declared.option("-a, --agent-file <file>", "the agent, for its skills (default: agent.ts, if there is one)");

function addToken(token: Command): void {
  const explain = deploymentCommand(
    token,
    "explain",
    "read a token from standard input, and show its caller or why it is rejected",
    {
      examples: ["token explain < token.jwt", 'echo "$TOKEN" | legate token explain --config production.yaml'],
      exits: { 0: "the token is accepted", 4: "the token is rejected" },
    },
  );
  addAgentFileOption(explain).action(async (options) => (await import("../token/explain.js")).explain(options));
}

function addPolicy(policy: Command): void {
  const test = deploymentCommand(policy, "test", "check that the rules give the verdicts that a file expects", {
    examples: ["policy test", "policy test refunds.yaml --config production.yaml"],
    exits: { 0: "every case passed", 1: "a case failed, or a file is not valid" },
  });
  addAgentFileOption(test)
    .argument("[file]", "the file of test cases", "policy.test.yaml")
    .action(async (file, options) => (await import("../policy/test.js")).test(file, options));

  const explain = deploymentCommand(policy, "explain", "show how each rule evaluates one request", {
    examples: [
      `policy explain --skill refund --action legate.effect --args '{"cents":2500}'`,
      "policy explain --skill explain --tenant acme --agent billing --user alice",
    ],
  });
  addAgentFileOption(explain)
    .option("-s, --skill <id>", "the skill")
    .option("--action <action>", "the requested action (default: a2a.message.send)")
    .option("--args <json>", "the input or the effect's arguments: JSON, or @FILE")
    .option("--effect <class>", "the effect class (default: the skill's)")
    .option("--call <name>", "the name that the handler gives the effect, tool call or delegation")
    .option("--tool <server.tool>", "the tool, for the action legate.tool")
    .option("--issuer <issuer>", "the issuer of the caller's credential")
    .option("--tenant <name>", "the caller's tenant (default: default)")
    .option("--agent <name>", "the calling agent")
    .option("--user <name>", "the user that the agent acts for")
    .option("--scopes <scopes...>", "the caller's scopes")
    .option("--chain <agents...>", "the agents that the request came through")
    .option("--signed", "the request has a valid signature")
    .option("--risk <json>", 'the caller\'s risk counts, such as {"probes":30}')
    .option("--peer <json>", 'the peer of a delegation, such as {"name":"fraud"}')
    .action(async (options) => (await import("../policy/explain.js")).explain(options));
}
