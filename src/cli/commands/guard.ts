import type { Command } from "commander";
import { addHostedPeerOptions, deploymentCommand, repeated, SERVER_HELP } from "./declare.js";

export function addGuardCommands(program: Command): void {
  const guard = deploymentCommand(program, "guard", "serve a gateway that protects an existing A2A agent", {
    examples: [
      "guard http://127.0.0.1:9999 --effect read",
      "guard https://refunds.internal --effect external_write --keys refunds.json --scopes orders.refund",
      "guard http://127.0.0.1:32768 --effect read --endpoint http://127.0.0.1:32768",
      "guard http://127.0.0.1:9999 --effect write --config legate.yaml",
    ],
    ...SERVER_HELP,
  })
    .argument("<url>", "the URL of the agent or its card")
    .requiredOption("--effect <class>", "the agent's strongest effect: read, write, external_write or destructive")
    .option("--scopes <scope>", "a scope that callers need (repeatable)", repeated)
    .option("--keys <file or url>", "verify the card's signature with this JWK set (default: not verified)")
    .option("--origins <origin>", "another origin that the card and files may point to (repeatable)", repeated)
    .option("--protocol <version>", "the A2A version, such as 0.3 (default: the newest on the card)")
    .option("--plaintext", "allow plain HTTP to hosts other than loopback")
    .option(
      "--output-modes <type>",
      "a media type that the agent may return, instead of its card's (repeatable)",
      repeated,
    )
    .option("--answers-by-context", "treat a message with a contextId and no taskId as an answer in that context")
    .option("--name <name>", "the name to store the agent's tasks under (default: a hash of the URL)")
    .option("-l, --listen <host:port>", "the HTTP address to listen on (default: the configuration's)")
    .action(async (url, options) => (await import("../guard.js")).guard(url, options));
  addHostedPeerOptions(guard);
}
