/** The form of an Agent Card that the Python SDK 0.3 signs: the 0.3 shape, without empty or default values. */
import type { JsonObject, JsonValue } from "@bufbuild/protobuf";
import { isObject } from "../protocol/values.js";
import { withoutEmpty } from "./card-forms.js";

/** Maps the field that identifies a security scheme to the scheme's type. Mutual TLS has no such field. */
const TYPES = { in: "apiKey", scheme: "http", flows: "oauth2", openIdConnectUrl: "openIdConnect" };

/** Returns the signed form, and the card rebuilt from the signed form alone. */
export function pythonV03Form(content: JsonObject): { signed: JsonObject; card: JsonObject } {
  const stated = { ...content };
  // Only the defaults are removed. Any other value is signed, so changing these fields breaks the signature.
  if (stated.protocolVersion === "0.3.0") delete stated.protocolVersion;
  if (stated.preferredTransport === "JSONRPC") delete stated.preferredTransport;
  const untyped = mapSchemes(stated, ({ type, ...rest }) =>
    type === undefined || type === impliedType(rest) ? rest : { type, ...rest },
  );
  const signed = (withoutEmpty(untyped) ?? {}) as JsonObject;
  return { signed, card: mapSchemes(signed, (scheme) => ({ type: impliedType(scheme), ...scheme })) };
}

const impliedType = (scheme: JsonObject) => Object.entries(TYPES).find(([field]) => scheme[field])?.[1] ?? "mutualTLS";

function mapSchemes(card: JsonObject, change: (scheme: JsonObject) => JsonValue): JsonObject {
  if (!isObject(card.securitySchemes)) return card;
  const schemes = Object.entries(card.securitySchemes).map(([name, scheme]) => [
    name,
    isObject(scheme) ? change(scheme as JsonObject) : scheme,
  ]);
  return { ...card, securitySchemes: Object.fromEntries(schemes) };
}
