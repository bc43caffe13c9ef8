/** Normalizes the binding names and versions of a card's interfaces to A2A 1.0's spelling. Addresses are unchanged. */

import { isObject } from "../../protocol/values.js";
import { IMPLIED_VERSION, majorMinor, PROTOCOL_VERSION } from "../../protocol/versions.js";
import { quote } from "../errors.js";
import { type FieldContext, type Fields, getField, inside, listOf, report } from "./repair.js";

/** Keyed by the binding's name in upper case, without punctuation. */
const BINDINGS = new Map([
  ["JSONRPC", "JSONRPC"],
  ["HTTPJSON", "HTTP+JSON"],
  ["REST", "HTTP+JSON"],
  ["GRPC", "GRPC"],
]);

/** `endpoint` is the address for an interface that has none. */
export function readInterfaces(card: Fields, root: FieldContext, endpoint: string | undefined): unknown {
  const listed = getField(card, "supportedInterfaces") ?? [];
  if (Array.isArray(listed) && listed.length === 0) return v03Interfaces(card, root, endpoint);
  return listOf((entry, context) => {
    if (!isObject(entry)) return entry;
    const stated = (name: string) => getField(entry, name) || report(inside(context, name), "is required");
    // Drafts of 1.0 called the binding `transport`, and had one version for the whole card.
    const binding = stated("protocolBinding") ?? (entry.transport || "JSONRPC");
    const version = stated("protocolVersion") ?? (getField(card, "protocolVersion") || PROTOCOL_VERSION);
    return {
      url: entry.url || endpoint,
      tenant: entry.tenant,
      protocolBinding: normalizeBinding(binding, inside(context, "protocolBinding")),
      protocolVersion: normalizeVersion(version, inside(context, "protocolVersion")),
    };
  })(listed, inside(root, "supportedInterfaces"));
}

/** Before 1.0, a card had one version, a main `url` and further interfaces, which often repeat it. */
function v03Interfaces(card: Fields, root: FieldContext, endpoint: string | undefined): Fields[] {
  const protocolVersion = normalizeVersion(
    getField(card, "protocolVersion") || IMPLIED_VERSION,
    inside(root, "protocolVersion"),
  );
  const preferred = getField(card, "preferredTransport") || "JSONRPC";
  const mainBinding = normalizeBinding(preferred, inside(root, "preferredTransport"));
  const main = { url: card.url || endpoint, protocolBinding: mainBinding };
  const others = [getField(card, "additionalInterfaces")]
    .flat()
    .map((entry, index) => {
      const { url, transport } = isObject(entry) ? entry : ({} as Fields);
      const at = inside(inside(inside(root, "additionalInterfaces"), index), "transport");
      return { url, protocolBinding: normalizeBinding(transport, at) };
    })
    .filter(({ url, protocolBinding }) => url !== main.url || protocolBinding !== main.protocolBinding);
  return [main, ...others].filter(({ url }) => url).map((entry) => ({ ...entry, protocolVersion }));
}

function normalizeBinding(given: unknown, context: FieldContext): unknown {
  const binding = typeof given === "string" && BINDINGS.get(given.toUpperCase().replace(/[^A-Z]/g, ""));
  if (binding && binding !== given) report(context, `must be ${quote(binding)}, not ${quote(given)}`);
  return binding || given;
}

/** Reads 1, "v1" and "1.0-rc" as "1.0". */
function normalizeVersion(given: unknown, context: FieldContext): unknown {
  if (typeof given !== "string" && typeof given !== "number") return given;
  const [, major, minor = "0"] = /^v?(\d)(?:\.(\d+))?(?:$|[.-])/i.exec(String(given)) ?? [];
  if (!major) return majorMinor(String(given));
  const version = `${major}.${minor}`;
  if (typeof given === "number") report(context, "must be a string");
  else if (version !== majorMinor(given)) report(context, `must be ${quote(version)}, not ${quote(given)}`);
  return version;
}
