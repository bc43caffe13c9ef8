import type { AgentCard, SecurityRequirement, SecurityScheme } from "../card.js";

/**
 * Adds the A2A 0.3 fields to a card and leaves the 1.0 fields unchanged, since a request with no version may come from
 * a client of either version. Signatures stay valid, because they cover only the 1.0 fields.
 */
export function writeCard(card: AgentCard): object {
  const entries = card.supportedInterfaces.filter(({ protocolBinding }) => protocolBinding === "JSONRPC");
  const entry = entries.find(({ protocolVersion }) => protocolVersion === "0.3") ?? entries[0];
  return {
    ...card,
    protocolVersion: "0.3.0",
    url: entry?.url,
    preferredTransport: "JSONRPC",
    supportsAuthenticatedExtendedCard: card.capabilities.extendedAgentCard,
    securitySchemes: card.securitySchemes && mapValues(card.securitySchemes, (it) => ({ ...it, ...scheme(it) })),
    security: security(card.securityRequirements),
    skills: card.skills.map((skill) => ({ ...skill, security: security(skill.securityRequirements) })),
  };
}

const mapValues = <Value>(map: Record<string, Value>, change: (value: Value) => unknown) =>
  Object.fromEntries(Object.entries(map).map(([name, value]) => [name, change(value)]));

const security = (requirements: SecurityRequirement[] | undefined) =>
  requirements?.map(({ schemes = {} }) => mapValues(schemes, ({ list = [] }) => list));

function scheme(given: SecurityScheme): object {
  if (given.apiKeySecurityScheme) {
    const { location, ...rest } = given.apiKeySecurityScheme;
    return { type: "apiKey", in: location, ...rest };
  }
  if (given.oauth2SecurityScheme) {
    // 0.3 requires a flow's scopes. Nothing is left out: the Python SDK checks the signature against this shape.
    const flows = mapValues(given.oauth2SecurityScheme.flows, (flow) => ({ scopes: {}, ...flow }));
    return { type: "oauth2", ...given.oauth2SecurityScheme, flows };
  }
  if (given.httpAuthSecurityScheme) return { type: "http", ...given.httpAuthSecurityScheme };
  if (given.openIdConnectSecurityScheme) return { type: "openIdConnect", ...given.openIdConnectSecurityScheme };
  return { type: "mutualTLS", ...given.mtlsSecurityScheme };
}
