/** The commands that take another agent as a peer: `legate peers` and `legate guard`. */
import type { Command } from "commander";
import { addHostedPeerOptions, deploymentCommand, JSON_LINES, repeated, SERVER_HELP } from "./declare.js";

const load = () => import("../operate/peers.js");

export function addPeersCommands(program: Command): void {
  const peers = program.command("peers").description("manage the agents that this one may call");
  const peerCommand = (name: string, description: string, example = `peers ${name} fraud`) =>
    deploymentCommand(peers, name, description, { examples: [example] }).argument(
      "<name>",
      "the name by which skills list the peer",
    );
  const add = peerCommand(
    "add",
    "verify an agent's card, pin it and add it to the registry",
    "peers add fraud https://fraud.example.com --effect read --keys fraud.jwks.json --mint fraud",
  )
    .argument("[url]", "the agent's address")
    .requiredOption("--effect <class>", "the peer's strongest effect: read, write, external_write or destructive")
    .option("--keys <file-or-url>", "verify the card's signature with this JWK set")
    .option("--unsigned", "accept an unsigned card")
    .option("--registry <source>", "get the address and card from this entry of registry.sources")
    .option("--mint <audience>", "authenticate with a token minted for this audience")
    .option("--trust <level>", "internal, partner or external (default: external)")
    .option("--skills <ids...>", "allow calls to these skills only")
    .option("--origins <urls...>", "other origins that the card may point to")
    .option("--protocols <versions...>", "the A2A versions to allow, such as 1.0 (default: all)")
    .option("--no-redelegate", "forbid the peer to delegate further")
    .option("--plaintext", "allow plain HTTP to hosts other than loopback")
    .option("--replace", "replace an existing peer of this name")
    .action(async (name, url, options) => (await load()).add(name, url, options));
  addHostedPeerOptions(add);
  deploymentCommand(peers, "list", "list the peers", { examples: ["peers list --tag payments"], json: JSON_LINES })
    .option("--skill <id>", "only peers with this skill")
    .option("--tag <tag>", "only peers with a skill that has this tag")
    .option("--media-type <type>", "only peers with a skill that accepts or returns this type")
    .action(async (options) => (await load()).list(options));
  peerCommand("show", "verify a peer's card, and show the peer and any pending change").action(async (name, options) =>
    (await load()).show(name, options),
  );
  peerCommand("approve", "accept a peer's change, ending its quarantine or its revocation")
    .option("--change <id>", "accept only this change")
    .action(async (name, options) => (await load()).approve(name, options));
  peerCommand("revoke", "block all calls to a peer").action(async (name, options) =>
    (await load()).revoke(name, options),
  );
}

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
