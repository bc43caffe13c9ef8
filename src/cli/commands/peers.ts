import type { Command } from "commander";
import { addHostedPeerOptions, deploymentCommand as command, JSON_LINES } from "./declare.js";

const load = () => import("../operate/peers.js");

export function addPeersCommands(program: Command): void {
  const peers = program.command("peers").description("manage the agents that this one may call");
  const peerCommand = (name: string, description: string, example = `peers ${name} fraud`) =>
    command(peers, name, description, { examples: [example] }).argument(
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
  command(peers, "list", "list the peers", { examples: ["peers list --tag payments"], json: JSON_LINES })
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
