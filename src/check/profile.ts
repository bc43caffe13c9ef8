/** The compatibility profile: the exact protocol surface that an agent offers, to be saved and compared. */
import { isDeepStrictEqual } from "node:util";
import type { AgentCard, AgentInterface, SecurityScheme } from "../client/index.js";
import { OPERATIONS, type OperationName } from "../protocol/operations.js";
import { findVersion, VERSIONS } from "../protocol/versions.js";

/** The release that Legate's data model follows. A card names only the major and minor version. */
const SPECIFICATION = "1.0.1";

export interface ProtocolSurface {
  interfaces: Pick<AgentInterface, "protocolBinding" | "protocolVersion">[];
  capabilities: AgentCard["capabilities"];
  cardLocation: string;
  /** The package that speaks to the agent or serves it, as `name@version`. */
  sdk: string;
  authentication: string[];
  /** `retention` and `artifactStore` are not on a card, so they are known only for a local agent. */
  retention?: string;
  artifactStore?: string;
}

export function buildProfile({
  interfaces,
  capabilities,
  ...surface
}: ProtocolSurface): Record<string, string | string[]> {
  const listed = (values: string[]) => [...new Set(values)].sort().join(", ") || "none";
  const versions = interfaces.flatMap(({ protocolVersion }) => findVersion(protocolVersion) ?? []);
  const offered = (name: OperationName) => {
    if (OPERATIONS[name].streaming) return capabilities.streaming;
    if (name.includes("PushNotification")) return capabilities.pushNotifications;
    if (name === "ListTasks") return versions.some((version) => VERSIONS[version].hasListTasks);
    return name !== "GetExtendedAgentCard" || capabilities.extendedAgentCard;
  };
  return {
    a2a_specification: SPECIFICATION,
    canonical_data_model: `specification/a2a.proto@v${SPECIFICATION}`,
    abstract_operations: (Object.keys(OPERATIONS) as OperationName[]).filter(offered),
    transport_binding: listed(interfaces.map(({ protocolBinding }) => protocolBinding)),
    agent_interface_protocol_version: listed(interfaces.map(({ protocolVersion }) => protocolVersion)),
    agent_card_location: surface.cardLocation,
    sdk: surface.sdk,
    authentication: listed(surface.authentication),
    task_retention: surface.retention ?? "not on the card",
    artifact_store: surface.artifactStore ?? "not on the card",
  };
}

export const describeSchemes = ({ securitySchemes = {} }: AgentCard): string[] =>
  Object.values(securitySchemes).map(describeScheme);

function describeScheme(scheme: SecurityScheme): string {
  const { apiKeySecurityScheme: key, httpAuthSecurityScheme: http, oauth2SecurityScheme: oauth } = scheme;
  if (key) return `API key in the ${key.location} ${key.name}`;
  if (http) return `HTTP ${http.scheme}`;
  if (oauth) return `OAuth 2 ${Object.keys(oauth.flows ?? {}).join(" or ")}`;
  if (scheme.openIdConnectSecurityScheme)
    return `OpenID Connect at ${scheme.openIdConnectSecurityScheme.openIdConnectUrl}`;
  return scheme.mtlsSecurityScheme ? "mutual TLS" : "an unknown scheme";
}

/** Ignores the order of lists, and fields that only the saved profile has, such as a note. */
export function compareProfiles(
  saved: Record<string, unknown>,
  now: Record<string, unknown>,
): { field: string; saved: unknown; now: unknown }[] {
  const sorted = (value: unknown) => (Array.isArray(value) ? value.toSorted() : value);
  return Object.keys(now)
    .filter((field) => !isDeepStrictEqual(sorted(saved[field]), sorted(now[field])))
    .map((field) => ({ field, saved: saved[field], now: now[field] }));
}
