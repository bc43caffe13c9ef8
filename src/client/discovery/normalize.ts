/** Converts the card formats found in practice (A2A 0.2, 0.3, and various SDKs' output) to A2A 1.0. */
import { type AgentCard, LEGATE_EXTENSION } from "../../protocol/card.js";
import type { Slip } from "../../protocol/descriptive.js";
import { readCard } from "../../protocol/read.js";
import { isObject } from "../../protocol/values.js";
import { errorMessage, unsent } from "../errors.js";
import { CARD_FIELDS } from "./card-fields.js";
import { readInterfaces } from "./interfaces.js";
import { type Fields, isEmptyList } from "./repair.js";

const SCHEME_FIELDS = new Map([
  ["apikey", "apiKeySecurityScheme"],
  ["http", "httpAuthSecurityScheme"],
  ["httpauth", "httpAuthSecurityScheme"],
  ["oauth2", "oauth2SecurityScheme"],
  ["openidconnect", "openIdConnectSecurityScheme"],
  ["mutualtls", "mtlsSecurityScheme"],
]);

/** A 1.0 scheme has one OAuth flow. If an older scheme has several, the first in this list is kept. */
const FLOWS = ["authorizationCode", "clientCredentials", "deviceCode", "implicit", "password"];

const CORRECT = "Correct the card, or set card to a corrected copy";

export interface NormalizeOptions {
  /** The address to use if the card has none. */
  endpoint?: string | undefined;
  /** Called for each field that was repaired or dropped, with its path in the card. */
  onSlip?: ((slip: Slip) => void) | undefined;
}

/**
 * Returns the card in A2A 1.0 form. An invalid field that only describes the agent is repaired or dropped. Any other
 * invalid field throws INVALID_CARD. Unknown fields are dropped, so verify the signature first.
 */
export function normalizeCard(json: unknown, { endpoint, onSlip }: NormalizeOptions = {}): AgentCard {
  if (!isObject(json)) throw unsent("INVALID_CARD", `The card is not a JSON object. ${CORRECT}`);
  const root = { field: "", onSlip };
  const modern = { ...modernize(json), supportedInterfaces: readInterfaces(json, root, endpoint) };
  let card: AgentCard;
  try {
    card = readCard(CARD_FIELDS(modern, root));
  } catch (error) {
    throw unsent("INVALID_CARD", `The card is not valid: ${errorMessage(error)}. ${CORRECT}`, error);
  }
  if (card.supportedInterfaces.length === 0) {
    const problem = "The card names no address: supportedInterfaces and url are both missing or empty";
    throw unsent("INVALID_CARD", `${problem}. To say where the agent is called, set endpoint`);
  }
  return card;
}

/** Whether the card promises that a repeated send makes no second task, and that streams can be resumed. */
export function repeatsSafely(card: AgentCard): boolean {
  return card.capabilities.extensions?.some(({ uri }) => uri === LEGATE_EXTENSION) ?? false;
}

// These helpers leave unrecognized values unchanged, so that readCard rejects them with the field's name.
const eachItem = (list: unknown, change: (item: Fields) => unknown) =>
  Array.isArray(list) ? list.map((item) => (isObject(item) ? change(item) : item)) : list;

const eachValue = (map: unknown, change: (value: unknown) => unknown) =>
  isObject(map) ? Object.fromEntries(Object.entries(map).map(([name, value]) => [name, change(value)])) : map;

function modernize(card: Fields): Fields {
  const { capabilities, supportsAuthenticatedExtendedCard: extendedAgentCard } = card;
  return {
    ...withRequirements(card),
    capabilities: isObject(capabilities) ? { extendedAgentCard, ...capabilities } : capabilities,
    securitySchemes: eachValue(card.securitySchemes ?? card.security_schemes, modernScheme),
    skills: eachItem(card.skills, withRequirements),
  };
}

/** Also accepts requirements named `security`, without the `schemes` wrapper, or with bare lists of scopes. */
function withRequirements(owner: Fields): Fields {
  const given = owner.securityRequirements ?? owner.security_requirements ?? owner.security;
  const listed = Array.isArray(given) ? given.map((item) => (isEmptyList(item) ? {} : item)) : given;
  const securityRequirements = eachItem(listed, (requirement) => ({
    schemes: eachValue(isObject(requirement.schemes) ? requirement.schemes : requirement, (scopes) =>
      Array.isArray(scopes) ? { list: scopes } : (scopes ?? {}),
    ),
  }));
  return { ...owner, securityRequirements };
}

/** The JavaScript SDK serializes a protobuf oneof in its in-memory form: `{ scheme: { $case, value } }`. */
function fromCase(holder: Fields, name: string): Fields | undefined {
  const choice = holder[name] ?? holder;
  return isObject(choice) && typeof choice.$case === "string" ? { [choice.$case]: choice.value } : undefined;
}

function modernScheme(given: unknown): unknown {
  if (!isObject(given)) return given;
  const field = typeof given.type === "string" && SCHEME_FIELDS.get(given.type.toLowerCase());
  // A card for both versions has each scheme in both shapes.
  const scheme =
    field && !given[field] ? { [field]: { location: given.in, ...given } } : (fromCase(given, "scheme") ?? given);
  const oauth = scheme.oauth2SecurityScheme;
  if (!isObject(oauth) || !isObject(oauth.flows)) return scheme;
  const flows = fromCase(oauth.flows, "flow") ?? oauth.flows;
  const first = FLOWS.find((name) => flows[name]);
  return { oauth2SecurityScheme: { ...oauth, flows: first ? { [first]: flows[first] } : flows } };
}
