/** Helpers and shared options for declaring commands. */
import type { Command } from "commander";

export interface Help {
  examples: string[];
  /** Meanings by exit code, added to those in `EXITS`. */
  exits?: Record<number, string>;
  /** What `--json` prints. */
  json?: string;
}

const EXITS = { 0: "done", 1: "failed", 2: "the command line is not valid" };

export const section = (title: string, lines: string[]): string =>
  `\n${title}:\n${lines.map((line) => `  ${line}`).join("\n")}`;

/** Declares a command with `--json`, examples and exit codes. An example may omit its leading `legate`. */
export function command(parent: Command, usage: string, description: string, help: Help): Command {
  const examples = help.examples.map((line) => (line.includes("legate ") ? line : `legate ${line}`));
  const exits = Object.entries({ ...EXITS, ...help.exits }).map(([code, meaning]) => `${code}  ${meaning}`);
  return parent
    .command(usage)
    .description(description)
    .option("--json", `print ${help.json ?? "the result as JSON"}`)
    .addHelpText("after", `${section("Examples", examples)}\n${section("Exit codes", exits)}`);
}

/** Declares a command that also takes `--config`. */
export const deploymentCommand = (...declared: Parameters<typeof command>): Command =>
  command(...declared).option("-c, --config <file>", "the configuration (default: legate.yaml, if there is one)");

/** The `Help.json` of a command that prints a list. */
export const LINES = "JSON Lines, as in a pipe";

/** The help that `serve` and `guard` share. */
export const SERVING = {
  exits: { 0: "it was stopped, and has drained", 1: "it could not start", 130: "a second Ctrl-C stopped it at once" },
  json: "its addresses as one line of JSON, once it listens",
};

/** Collects an option that may be given more than once. */
export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** The options that `guard` and `peers add` share, for an agent on a hosted platform or in a container. */
export const hostedPeerOptions = (declared: Command): Command =>
  declared
    .option("--auth <file>", "a YAML or JSON file with its auth entry, such as bearer or apiKey")
    .option("--card <file or url>", "its card, if that is not at the well-known path")
    .option("--card-auth [file]", "fetch its card with the credential of --auth, or with the one in this file")
    .option("--endpoint <url>", "where to call it, in place of the addresses on its card")
    .option("--max-bytes <size>", "its largest answer or event, such as 16MiB (default: 4MiB)")
    .option("--no-streaming", "send it whole messages and poll its tasks, whatever its card offers")
    .option("--ca <file>", "a private certificate authority, as PEM");

/** Adds the options for connecting to an agent. */
export const reaching = (declared: Command): Command =>
  declared
    .optionsGroup("Connection:")
    .option("-t, --token <token>", "a bearer token (default: $LEGATE_TOKEN, or the local development key)")
    .option("-H, --header <name:value>", "a header for every call, such as an API key (repeatable)", repeated)
    .option("--keys <file>", "a JWK set that must have signed the card")
    .option("--origins <origin>", "a further origin that the card may point to (repeatable)", repeated)
    .option("--card <file or url>", "the agent's card, if it is not at the well-known path")
    .option("--card-auth", "send the token and headers with the request for the card too")
    .option("--endpoint <url>", "where to call it, in place of the addresses on its card")
    .option("--ca <file>", "a private certificate authority, as PEM")
    .option("--cert <file>", "a client certificate, as PEM")
    .option("--key <file>", "that certificate's private key, as PEM")
    .option("--plaintext", "permit plain HTTP beyond loopback")
    .option("--timeout <time>", "the longest wait, such as 90s (default: 1h for a task, else 30s)")
    .option("-c, --config <file>", "the development server's configuration, to find its key");
