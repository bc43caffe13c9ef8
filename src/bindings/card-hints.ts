/** A client that cannot parse the card sends nothing more, so the card request is the only chance to log a hint. */
import type { AgentCard } from "../protocol/card.js";
import { IMPLIED_VERSION } from "../protocol/versions.js";
import type { Endpoint } from "./endpoint.js";
import { requestedVersion } from "./inbound-call.js";
import type { RouteRequest } from "./routes.js";

type Incoming = RouteRequest["incoming"];

const V03_OFF =
  "A client asked for the card without naming A2A 1.0. If it speaks 0.3, it cannot call this agent: remove protocols from the configuration";
const GO_CLIENT =
  "A Go client asked for the card. The Go SDK (2.3) cannot parse its securityRequirements: if the client fails, set card.securityRequirements: false";

/** Returns a function that logs, once each, the settings that may keep a client from reading the card. */
export function cardHints({ protocols, log }: Endpoint): (incoming: Incoming, card: AgentCard) => void {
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
