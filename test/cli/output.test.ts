import { Command } from "commander";
import { expect, it, onTestFinished, vi } from "vitest";
import { addCallCommands } from "../../src/cli/commands/call.js";
import { addCheckCommands } from "../../src/cli/commands/check.js";
import { addOperateCommands } from "../../src/cli/commands/operate.js";
import { addGuardCommands, addPeersCommands } from "../../src/cli/commands/peers.js";
import { addProjectCommands } from "../../src/cli/commands/project.js";
import { addRetentionCommands } from "../../src/cli/commands/retention.js";
import { formatTable } from "../../src/cli/output/layout.js";
import { escapeText, paint } from "../../src/cli/output/text.js";
import { legate, project } from "../support/command.js";

it("gives every command examples, --json and exit codes", () => {
  let help = "";
  const program = new Command().configureOutput({ writeOut: (text) => (help += text) });
  const adders = [addCallCommands, addCheckCommands, addOperateCommands, addPeersCommands, addProjectCommands];
  for (const add of [...adders, addGuardCommands, addRetentionCommands]) add(program);
  for (const command of program.commands.flatMap((one) => (one.commands.length ? one.commands : one))) {
    help = "";
    command.outputHelp();
    expect(help).toMatch(new RegExp(`--json.*Examples:.*legate [^\n]*${command.name()}.*Exit codes:`, "s"));
  }
});

it("exits with 2 for a command line that it cannot parse", async () => {
  expect(await legate(project(), "keys", "lst").ended).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("list"),
  });
});

it("keeps a row on one line, and leaves out an empty column", () => {
  const rows = [
    { id: 1, user: undefined, note: "a\nb" },
    { id: 1000, note: ["x", "y"] },
  ];
  expect(formatTable(rows)).toEqual(["ID    NOTE", String.raw`1     a\u000ab`, "1000  x, y"]);
});

it("leaves lines, tabs and joined emoji in prose", () => {
  expect(escapeText("a\r\n\tb 👩‍💻")).toBe("a\n\tb 👩‍💻");
});

it("colours only a terminal, and not under NO_COLOR", () => {
  onTestFinished(vi.unstubAllEnvs);
  vi.stubEnv("TERM", "xterm").stubEnv("NO_COLOR", "");
  expect([true, false].map((isTTY) => paint("red", "x", { isTTY }))).toEqual(["\u001b[31mx\u001b[39m", "x"]);
  vi.stubEnv("NO_COLOR", "1");
  expect(paint("red", "x", { isTTY: true })).toBe("x");
});
