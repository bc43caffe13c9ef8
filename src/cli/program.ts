/** Declares the `legate` command. Each subcommand imports its code only when it runs, so that help is instant. */
import { createRequire } from "node:module";
import { addCallCommands } from "./commands/call.js";
import { addCheckCommands } from "./commands/check.js";
import { section } from "./commands/declare.js";
import { addOperateCommands } from "./commands/operate.js";
import { addGuardCommands, addPeersCommands } from "./commands/peers.js";
import { addProjectCommands } from "./commands/project.js";
import { addRetentionCommands } from "./commands/retention.js";
import { addTasksCommands } from "./commands/tasks.js";
import { EXIT } from "./exit.js";
import { manifest } from "./manifest.js";

// `require` is faster than `import`, which makes Node scan a CommonJS package for its exports.
const { Command } = createRequire(import.meta.url)("commander") as typeof import("commander");

const GROUPS = {
  "Build and serve:": [addProjectCommands, addGuardCommands],
  "Call any agent:": [addCallCommands, addCheckCommands],
  "Operate a deployment:": [addTasksCommands, addOperateCommands, addPeersCommands],
  "Stored data:": [addRetentionCommands],
};

const EXAMPLES = ["legate init orders", "legate serve --watch", 'legate send http://127.0.0.1:4100 "Hello"'];

export function createProgram() {
  const program = new Command("legate")
    .description(manifest.description)
    .usage("<command> [options]")
    .version(manifest.version)
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .addHelpText("after", `${section("Examples", EXAMPLES)}\n\nlegate COMMAND --help gives its options and exit codes.`)
    .showHelpAfterError("See --help.")
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? EXIT.ok : EXIT.usage));
  for (const [heading, adders] of Object.entries(GROUPS)) {
    program.commandsGroup(heading);
    for (const add of adders) add(program);
  }

  program.commandsGroup("More:").helpCommand("help [command]", "show a command's help");
  return program;
}
