import type { Command } from "commander";

export interface CommandHelp {
  examples: string[];
  exits?: Record<number, string>;
  /** What `--json` prints. */
  json?: string;
}

const EXITS = { 0: "success", 1: "failure", 2: "the command line is not valid" };

export const section = (title: string, lines: string[]): string =>
  `\n${title}:\n${lines.map((line) => `  ${line}`).join("\n")}`;

/** Declares a command with `--json`, examples and exit codes. An example may omit its leading `legate`. */
export function command(parent: Command, usage: string, description: string, help: CommandHelp): Command {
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

/** The `CommandHelp.json` of a command that prints a list. */
export const JSON_LINES = "JSON Lines (the default in a pipe)";

export const SERVER_HELP = {
  exits: { 0: "stopped after draining", 1: "could not start", 130: "stopped at once by a second Ctrl-C" },
  json: "the server's addresses as one line of JSON",
};

/** Collects an option that may be given more than once. */
export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** The options that `guard` and `peers add` share, for an agent on a hosted platform or in a container. */
export const addHostedPeerOptions = (declared: Command): Command =>
  declared
    .option("--auth <file>", "a YAML or JSON file with the peer's auth entry, such as bearer or apiKey")
    .option("--card <file or url>", "the agent's card, if it is not at the well-known path")
    .option("--card-auth [file]", "fetch the card with the credential from --auth, or from this file")
    .option("--endpoint <url>", "call this URL instead of those on the card")
    .option("--max-bytes <size>", "the maximum size of a response or event, such as 16MiB (default: 4MiB)")
    .option("--no-streaming", "poll tasks instead of streaming, whatever the card offers")
    .option("--ca <file>", "a private certificate authority, as PEM");

export const addConnectionOptions = (declared: Command): Command =>
  declared
    .optionsGroup("Connection:")
    .option("-t, --token <token>", "a bearer token (default: $LEGATE_TOKEN, or the local development key)")
    .option("-H, --header <name:value>", "a header for every call, such as an API key (repeatable)", repeated)
    .option("--keys <file>", "verify the card's signature with this JWK set")
    .option("--origins <origin>", "another origin that the card may point to (repeatable)", repeated)
    .option("--card <file or url>", "the agent's card, if it is not at the well-known path")
    .option("--card-auth", "also send the token and headers when fetching the card")
    .option("--endpoint <url>", "call this URL instead of those on the card")
    .option("--ca <file>", "a private certificate authority, as PEM")
    .option("--cert <file>", "a client certificate, as PEM")
    .option("--key <file>", "the client certificate's private key, as PEM")
    .option("--plaintext", "allow plain HTTP to hosts other than loopback")
    .option("--timeout <time>", "the timeout, such as 90s (default: 1h for a task, else 30s)")
    .option("-c, --config <file>", "the development server's configuration, to find its key");
