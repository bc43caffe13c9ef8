import type { Command } from "commander";
import { PROTOCOL_VERSIONS } from "../../protocol/versions.js";
import { deploymentCommand, hostedPeerOptions, repeated, SERVING } from "./declare.js";

export function addGuardCommands(program: Command): void {
  const guard = deploymentCommand(program, "guard", "stand in front of an existing A2A agent", {
    examples: [
      "guard http://127.0.0.1:9999 --effect read",
      "guard https://refunds.internal --effect external_write --keys refunds.json --scopes orders.refund",
      "guard http://127.0.0.1:32768 --effect read --endpoint http://127.0.0.1:32768",
      "guard http://127.0.0.1:9999 --effect write --config legate.yaml",
    ],
    ...SERVING,
  })
    .argument("<url>", "the agent's address, or its card's")
    .requiredOption("--effect <class>", "the most that it can do: read, write, external_write or destructive")
    .option("--scopes <scope>", "a scope that callers need (repeatable)", repeated)
    .option("--keys <file or url>", "a JWK set that must have signed its card (default: the card is not verified)")
    .option("--origins <origin>", "a further origin that its card and its files may name (repeatable)", repeated)
    .option(
      "--protocol <version>",
      `speak only ${PROTOCOL_VERSIONS.join(" or ")} to it (default: the newest on its card)`,
    )
    .option("--plaintext", "allow plain HTTP beyond loopback")
    .option("--output-modes <type>", "a type of file that it may return, in place of its card's (repeatable)", repeated)
    .option("--answers-by-context", "take a message with a contextId and no taskId as the answer to a question there")
    .option("--name <name>", "the name under which it and its tasks are stored (default: made from the URL)")
    .option("-l, --listen <host:port>", "the HTTP address, in place of the configuration's")
    .action(async (url, options) => (await import("../guard.js")).guard(url, options));
  hostedPeerOptions(guard);
}
