/**
 * The repair rule for each field of a card. A field that affects routing, credentials or trust is `strict`: it is left
 * unchanged, for readCard to accept or reject. Other fields only describe the agent, and are repaired or dropped.
 */
import type { AgentCard, AgentExtension, AgentSkill, OAuthFlow, SecurityScheme } from "../../protocol/card.js";
import {
  anyObject,
  flag,
  listOf,
  mapOf,
  object,
  optionalList,
  optionalObject,
  type RepairRule,
  required,
  scopes,
  strict,
  text,
  texts,
} from "./repair.js";

type Scheme<Name extends keyof SecurityScheme> = NonNullable<SecurityScheme[Name]>;
type CardProvider = NonNullable<AgentCard["provider"]>;

const flow = object<OAuthFlow>({
  authorizationUrl: strict,
  deviceAuthorizationUrl: strict,
  tokenUrl: strict,
  refreshUrl: strict,
  pkceRequired: strict,
  // These are only the available scopes. The required scopes are in securityRequirements.
  scopes,
});

const securityScheme = object<SecurityScheme>({
  apiKeySecurityScheme: object<Scheme<"apiKeySecurityScheme">>({ location: strict, name: strict, description: text }),
  httpAuthSecurityScheme: object<Scheme<"httpAuthSecurityScheme">>({
    scheme: strict,
    bearerFormat: text,
    description: text,
  }),
  oauth2SecurityScheme: object<Scheme<"oauth2SecurityScheme">>({
    flows: mapOf(flow),
    oauth2MetadataUrl: strict,
    description: text,
  }),
  openIdConnectSecurityScheme: object<Scheme<"openIdConnectSecurityScheme">>({
    openIdConnectUrl: strict,
    description: text,
  }),
  mtlsSecurityScheme: object<Scheme<"mtlsSecurityScheme">>({ description: text }),
});

const skill = object<AgentSkill>({
  id: strict,
  securityRequirements: strict,
  name: required(text, ({ id }) => id),
  description: required(text, () => ""),
  tags: required(texts, () => []),
  examples: texts,
  inputModes: texts,
  outputModes: texts,
});

// Dropping a capability is safe: the client then polls, and repeats no message.
const capabilities = optionalObject<AgentCard["capabilities"]>({
  streaming: flag,
  pushNotifications: flag,
  extendedAgentCard: flag,
  extensions: optionalList(
    optionalObject<AgentExtension>({ uri: text, required: flag, description: text, params: anyObject }, ["uri"]),
  ),
});

export const CARD_FIELDS: RepairRule = object<AgentCard>({
  supportedInterfaces: strict,
  securityRequirements: strict,
  signatures: strict,
  securitySchemes: mapOf(securityScheme),
  skills: required(listOf(skill), () => []),
  name: required(text, () => "Unnamed agent"),
  description: required(text, () => ""),
  version: required(text, () => "0.0.0"),
  provider: optionalObject<CardProvider>({ url: text, organization: text }, ["url", "organization"]),
  documentationUrl: text,
  iconUrl: text,
  capabilities: required(capabilities, () => ({})),
  defaultInputModes: required(texts, () => []),
  defaultOutputModes: required(texts, () => []),
});
