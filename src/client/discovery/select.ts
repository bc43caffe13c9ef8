/** Chooses the interface to call. A card can point only to origins that the user named. */
import type { AgentCard, AgentInterface, ProtocolBinding } from "../../protocol/card.js";
import {
  findVersion,
  isSpokenOver,
  PROTOCOL_VERSION,
  PROTOCOL_VERSIONS,
  type ProtocolVersion,
} from "../../protocol/versions.js";
import { ClientError, quote, unsent } from "../errors.js";
import { isLoopback, secureUrl } from "../network.js";
import { atEndpoint, atNamedOrigin } from "./endpoint.js";

export const BINDINGS = ["JSONRPC", "HTTP+JSON", "GRPC"] as const;

export interface ChosenInterface {
  interface: AgentInterface;
  /** For gRPC, the scheme says whether the channel uses TLS. */
  url: URL;
}

export interface InterfaceCriteria {
  bindings: readonly ProtocolBinding[];
  protocols?: readonly ProtocolVersion[] | undefined;
  /** The allowed origins. Undefined only if the user supplied the card itself, and no address. */
  origins: readonly URL[] | undefined;
  /** Overrides the card's addresses. */
  endpoint?: string | undefined;
  plaintext?: boolean | undefined;
}

/** The first interface that is in the newest of `protocols`, on one of `bindings` and at one of `origins`. */
export function selectInterface(card: AgentCard, selection: InterfaceCriteria): ChosenInterface {
  const { protocols = PROTOCOL_VERSIONS } = selection;
  if (!Array.isArray(protocols) || !protocols.length || protocols.some((it) => !PROTOCOL_VERSIONS.includes(it))) {
    throw unsent("INVALID_OPTION", `protocols must list one or more of "${PROTOCOL_VERSIONS.join('", "')}"`);
  }
  let refusal: ClientError | undefined;
  const located = atEndpoint(card.supportedInterfaces, selection.endpoint).map((it) =>
    atNamedOrigin(it, selection.origins),
  );
  for (const entry of candidates(located, protocols)) {
    if (!selection.bindings.some((binding) => binding === entry.protocolBinding)) continue;
    try {
      return { interface: entry, url: (entry.protocolBinding === "GRPC" ? grpcUrl : httpUrl)(entry.url, selection) };
    } catch (error) {
      if (!(error instanceof ClientError)) throw error;
      refusal ??= error;
    }
  }
  const offered = card.supportedInterfaces
    .slice(0, 6)
    .map((it) => quote(`${it.protocolBinding} ${it.protocolVersion}`));
  const over = (version: string) => (version === PROTOCOL_VERSION ? selection.bindings.join(" or ") : "JSONRPC");
  const wanted = protocols.map((version) => `A2A ${version} over ${over(version)}`).join(", or ");
  const message = `The client needs ${wanted}, and the card offers ${offered.join(", ")}. ${advice(located, protocols)}`;
  throw refusal ?? unsent("NO_INTERFACE", message);
}

function advice(offered: AgentInterface[], protocols: readonly ProtocolVersion[]): string {
  const spoken = candidates(offered, PROTOCOL_VERSIONS).filter((it) =>
    BINDINGS.some((name) => name === it.protocolBinding),
  );
  const missing = spoken.find((it) => !protocols.some((version) => version === it.protocolVersion));
  if (missing) return `To speak ${missing.protocolVersion}, add "${missing.protocolVersion}" to protocols`;
  if (spoken[0]) return `To use it, add "${spoken[0].protocolBinding}" to bindings`;
  if (offered.some(({ protocolBinding }) => protocolBinding === "JSONRPC")) {
    return 'If the agent speaks 0.3, set protocols: ["0.3"]';
  }
  return "If the agent also speaks one of those, set card to a copy of its card that says so";
}

/** The interfaces that can be called in one of `protocols`, newest version first, each with the version to speak. */
function candidates(offered: AgentInterface[], protocols: readonly ProtocolVersion[]): AgentInterface[] {
  const allowed = PROTOCOL_VERSIONS.filter((version) => protocols.includes(version));
  const speaking = (protocolVersion: ProtocolVersion, entries: AgentInterface[]) =>
    entries.filter((it) => isSpokenOver(protocolVersion, it.protocolBinding)).map((it) => ({ ...it, protocolVersion }));
  const stating = (version: ProtocolVersion) => offered.filter((it) => findVersion(it.protocolVersion) === version);
  const stated = allowed.flatMap((version) => speaking(version, stating(version)));
  if (allowed.includes(PROTOCOL_VERSION)) return stated;
  // Some cards misstate their version. A user who rules out the current version has said what the agent speaks.
  return [...stated, ...allowed.flatMap((version) => speaking(version, offered))];
}

/** gRPC's `host:port` is read as HTTPS. */
export const withScheme = (address: string) => (address.includes("://") ? address : `https://${address}`);

function parse(address: string): URL {
  const url = URL.parse(address);
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  throw unsent(
    "INVALID_CARD",
    "An interface's url must be an http or https URL without credentials, or host:port for gRPC. To say where the agent is called, set endpoint",
  );
}

const foreignOrigin = ({ origin }: URL) =>
  unsent(
    "FOREIGN_ORIGIN",
    `The card points to ${origin}, which you did not name. If you trust it, add it to origins. To call the agent at another address, set endpoint`,
  );

function httpUrl(address: string, selection: InterfaceCriteria): URL {
  const url = parse(address);
  if (selection.origins?.every(({ origin }) => origin !== url.origin)) throw foreignOrigin(url);
  return secureUrl(url, selection);
}

/** gRPC usually has its own port, so only the host must match an origin that the user named. */
function grpcUrl(address: string, { origins, plaintext }: InterfaceCriteria): URL {
  const bare = !address.includes("://");
  const url = parse(withScheme(address));
  const named = origins?.find(({ hostname }) => hostname === url.hostname);
  if (origins && !named) throw foreignOrigin(url);
  // A card cannot downgrade to plaintext a host that the user named with https.
  const plain = (bare || url.protocol === "http:") && named?.protocol !== "https:" && (plaintext || isLoopback(url));
  return new URL(`${plain ? "http" : "https"}://${url.hostname}:${effectivePort(url)}`);
}

export const effectivePort = ({ port, protocol }: URL) => port || (protocol === "https:" ? "443" : "80");
