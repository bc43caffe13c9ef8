/**
 * The A2A versions that Legate speaks, and how they differ. Internally everything is in PROTOCOL_VERSION: any other
 * version is translated at the edge, and is spoken over JSON-RPC only. The JSON-RPC server, the client and webhook
 * delivery each keep their translation in a `Record<ProtocolVersion, ...>`, so none of them can miss a new version.
 */
import type { AgentCard } from "./card.js";

/** Newest first, which is the client's order of preference. */
export const PROTOCOL_VERSIONS = ["1.0", "0.3"] as const;

export type ProtocolVersion = (typeof PROTOCOL_VERSIONS)[number];

/** The version of Legate's data model, as the `A2A-Version` header spells it. */
export const PROTOCOL_VERSION = "1.0";

/** The version that the specification assigns to a request or a card that states none. */
export const IMPLIED_VERSION = "0.3";

interface VersionTraits {
  /** Other version numbers that mean this version on a card. */
  aliases: readonly string[];
  /** The header that lists extensions: in lower case, and as error messages spell it. */
  extensionsHeader: { name: string; display: string };
  hasListTasks: boolean;
  /** Whether a client can follow a task with SubscribeToTask on any agent. If not, it polls. */
  hasReliableSubscribe: boolean;
  /** Loads the function that converts a card to this version's form. */
  loadCardWriter(): Promise<(card: AgentCard) => object>;
}

export const VERSIONS: Record<ProtocolVersion, VersionTraits> = {
  "1.0": {
    aliases: [],
    extensionsHeader: { name: "a2a-extensions", display: "A2A-Extensions" },
    hasListTasks: true,
    hasReliableSubscribe: true,
    loadCardWriter: async () => (card) => card,
  },
  "0.3": {
    // 0.3 kept the methods and objects of 0.2, and agents built on a 0.3 SDK often still state 0.2.
    aliases: ["0.2"],
    extensionsHeader: { name: "x-a2a-extensions", display: "X-A2A-Extensions" },
    hasListTasks: false,
    // A subscription need not open with the Task. The Python SDK also stores each event once per subscriber, so
    // subscribing would duplicate text in the task itself.
    hasReliableSubscribe: false,
    loadCardWriter: async () => (await import("./v03/card.js")).writeCard,
  },
};

/** Returns the supported version that a card's `protocolVersion` stands for, if there is one. */
export const findVersion = (stated: string): ProtocolVersion | undefined =>
  PROTOCOL_VERSIONS.find((version) => version === stated || VERSIONS[version].aliases.includes(stated));

export const isSpokenOver = (version: ProtocolVersion, binding: string) =>
  version === PROTOCOL_VERSION || binding === "JSONRPC";

export const majorMinor = (version: string) => /^\d+\.\d+(?=$|\.)/.exec(version)?.[0] ?? version;
