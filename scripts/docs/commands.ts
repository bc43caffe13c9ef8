/** Lists every command of the `legate` program, under the same headings as `legate --help`. */
import type { Argument, Command } from "commander";
import { createProgram } from "../../src/cli/program.js";

function formatArgument(argument: Argument): string {
  const name = `${argument.name()}${argument.variadic ? "..." : ""}`;
  return argument.required ? `<${name}>` : `[${name}]`;
}

function listCommand(command: Command, parents: string[] = []): string[] {
  const path = [...parents, command.name()];
  if (command.commands.length > 0) return command.commands.flatMap((subcommand) => listCommand(subcommand, path));
  const usage = [...path, ...command.registeredArguments.map(formatArgument)].join(" ");
  return [`- \`${usage}\`: ${command.summary() || command.description()}`];
}

export function renderCommands(): string {
  const { commands } = createProgram();
  const headings = new Set(commands.map((command) => command.helpGroup()));
  return [...headings]
    .map((heading) => {
      const lines = commands.filter((command) => command.helpGroup() === heading).flatMap((one) => listCommand(one));
      return `## ${heading.replace(/:$/, "")}\n\n${lines.join("\n")}`;
    })
    .join("\n\n");
}
