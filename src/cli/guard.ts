import { hash } from "node:crypto";
import { parseConfig } from "../config/index.js";
import { isUrl } from "../gate/identity/key-sets.js";
import { findConfig } from "./config.js";
import type { CommonFlags } from "./options.js";
import { type HostedPeerOptions, toPeerConfig } from "./peer-options.js";
import { serveUntilStopped } from "./serve/run.js";

interface GuardFlags extends CommonFlags, HostedPeerOptions {
  effect: string;
  scopes?: string[];
  outputModes?: string[];
  keys?: string;
  origins?: string[];
  protocol?: string;
  plaintext?: boolean;
  answersByContext?: boolean;
  name?: string;
  listen?: string;
}

/** `legate guard`: serves a gateway for one agent, ignoring the configuration's own `gateway` section. */
export async function guard(url: string, options: GuardFlags): Promise<never> {
  const { effect, scopes, outputModes, keys, origins, plaintext, protocol, card, listen } = options;
  // The default name is a hash, because callers see it and must not learn the address. It includes the card's URL,
  // since agents on one platform may differ only in that.
  const address = url.replace(/\/+$/, "") + (card && isUrl(card) ? ` ${card}` : "");
  const { name = `agent-${hash("sha256", address, "hex").slice(0, 8)}` } = options;
  const found = await findConfig(options.config, listen === undefined ? {} : { listen });
  const trust = { keys, unsigned: keys === undefined, origins, plaintext };
  const peer = { url, effect, protocols: protocol && [protocol], ...trust, ...(await toPeerConfig(options)) };
  const config = parseConfig({
    ...found,
    peers: { ...found.peers, [name]: peer },
    gateway: { [name]: { scopes, outputModes, conversation: { answersByContext: options.answersByContext } } },
  });
  return serveUntilStopped([], config, options);
}
