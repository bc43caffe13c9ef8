import { createHash } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { type AgentCard, CARD_PATH, LEGACY_CARD_PATH } from "../protocol/card.js";
import { IMPLIED_VERSION, PROTOCOL_VERSION, type ProtocolVersion, VERSIONS } from "../protocol/versions.js";
import type { Endpoint } from "./endpoint.js";
import { requestedVersion } from "./inbound-call.js";
import { type Route, type RouteRequest, RouteResponse } from "./routes.js";

interface SerializedCard {
  card: AgentCard;
  body: string;
  etag: string;
  modified: string;
}

/** The public Agent Card, with the headers that let clients cache and revalidate it. */
export function cardRoutes(endpoint: Endpoint): Route[] {
  const { protocols = [PROTOCOL_VERSION] } = endpoint;
  // This replaces the Vary header that CORS sets, so it lists "origin" too.
  const vary = protocols.length > 1 && { vary: "a2a-version, origin" };
  const cache: Partial<Record<ProtocolVersion, SerializedCard>> = {};
  const logHints = cardHints(endpoint);

  async function handle({ incoming }: Pick<RouteRequest, "incoming">): Promise<RouteResponse> {
    const card = endpoint.card();
    logHints(incoming, card);
    const requested = requestedVersion(incoming);
    const version = protocols.find((name) => name === requested) ?? PROTOCOL_VERSION;
    let served = cache[version];
    if (served?.card !== card) {
      const writeCard = await VERSIONS[version].loadCardWriter();
      served = cache[version] = render(card, writeCard(card), served);
    }
    const { etag, modified, body } = served;
    const headers = { "cache-control": "public, max-age=300", etag, "last-modified": modified, ...vary };
    if (isFresh(incoming.headers, served)) return new RouteResponse({ status: 304, headers });
    return new RouteResponse({ headers: { ...headers, "content-type": "application/json" }, body });
  }

  return [CARD_PATH, LEGACY_CARD_PATH].map((path) => ({ method: "GET", path, public: true, handle }));
}

function render(card: AgentCard, form: object, previous: SerializedCard | undefined): SerializedCard {
  const body = JSON.stringify(form);
  const etag = `"${createHash("sha256").update(body).digest("base64url")}"`;
  return { card, body, etag, modified: etag === previous?.etag ? previous.modified : new Date().toUTCString() };
}

/** RFC 9110, section 13.2.2: If-Modified-Since applies only when there is no If-None-Match. */
function isFresh(headers: IncomingHttpHeaders, { etag, modified }: SerializedCard): boolean {
  const tags = headers["if-none-match"];
  if (tags !== undefined) return tags === "*" || tags.includes(etag);
  return Date.parse(headers["if-modified-since"] ?? "") >= Date.parse(modified);
}

const V03_OFF =
  "A client asked for the card without naming A2A 1.0. If it speaks 0.3, it cannot call this agent: remove protocols from the configuration";
const GO_CLIENT =
  "A Go client asked for the card. The Go SDK (2.3) cannot parse its securityRequirements: if the client fails, set card.securityRequirements: false";

/** Logs, once each, the settings that may keep a client from reading the card: such a client sends nothing more. */
function cardHints({ protocols, log }: Endpoint): (incoming: RouteRequest["incoming"], card: AgentCard) => void {
  const logged = new Set<string>();
  function hint(message: string): void {
    if (!logged.has(message)) log.info(message);
    logged.add(message);
  }
  return (incoming, card) => {
    if (!protocols?.includes(IMPLIED_VERSION) && requestedVersion(incoming) === IMPLIED_VERSION) hint(V03_OFF);
    if (card.securityRequirements && incoming.headers["user-agent"]?.startsWith("Go-http-client/")) hint(GO_CLIENT);
  };
}
