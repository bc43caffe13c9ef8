import type { Command } from "commander";
import { PROTOCOL_VERSIONS } from "../../protocol/versions.js";
import { deploymentCommand as command, hostedPeerOptions, LINES } from "./declare.js";

const code = () => import("../operate/peers.js");

export function addPeersCommands(program: Command): void {
  const peers = program.command("peers").description("keep the list of agents that this one may call");
  const named = (name: string, description: string, example = `peers ${name} fraud`) =>
    command(peers, name, description, { examples: [example] }).argument(
      "<name>",
      "the name by which skills list the peer",
    );
  const add = named(
    "add",
    "verify an agent's card, pin it and add it to the registry",
    "peers add fraud https://fraud.example.com --effect read --keys fraud.jwks.json --mint fraud",
  )
    .argument("[url]", "the agent's address")
    .requiredOption("--effect <class>", "the most that calling it can do: read, write, external_write or destructive")
    .option("--keys <file-or-url>", "the JWK set that its card must be signed with")
    .option("--unsigned", "take its card without a signature")
    .option("--registry <source>", "take its address and card from a registry under registry.sources")
    .option("--mint <audience>", "give it a token minted for this audience")
    .option("--trust <level>", "internal, partner or external (default: external)")
    .option("--skills <ids...>", "the only skills that it may be asked for")
    .option("--origins <urls...>", "further origins that its card may point to")
    .option(
      "--protocols <versions...>",
      `the versions of A2A that may be spoken to it (default: ${PROTOCOL_VERSIONS.join(" and ")})`,
    )
    .option("--no-redelegate", "forbid it to delegate further")
    .option("--plaintext", "permit plain HTTP beyond loopback")
    .option("--replace", "define a peer that was added before anew")
    .action(async (name, url, options) => (await code()).add(name, url, options));
  hostedPeerOptions(add);
  command(peers, "list", "list the peers", { examples: ["peers list --tag payments"], json: LINES })
    .option("--skill <id>", "only those with this skill")
    .option("--tag <tag>", "only those with a skill that has this tag")
    .option("--media-type <type>", "only those with a skill that takes or gives this type")
    .action(async (options) => (await code()).list(options));
  named("show", "verify a peer's card, and print the peer with any change that waits").action(async (name, options) =>
    (await code()).show(name, options),
  );
  named("approve", "accept a peer's change, ending its quarantine or its revocation")
    .option("--change <id>", "accept only this change")
    .action(async (name, options) => (await code()).approve(name, options));
  named("revoke", "refuse all calls to a peer").action(async (name, options) => (await code()).revoke(name, options));
}
