/** Encodes an operation as an HTTP request, for the JSON-RPC and REST bindings. */
import type { Operation } from "../../protocol/operations.js";
import { isObject } from "../../protocol/values.js";
import type { ProtocolVersion } from "../../protocol/versions.js";
import { uncertain, unsent } from "../errors.js";

export interface Frame {
  method: string;
  url: string;
  body?: string;
  /** 1.0 when absent. */
  version?: ProtocolVersion;
  /** Extracts the response from a successful body or event. */
  unwrap(json: unknown): unknown;
}

export type Framing = (operation: Operation, request: object) => Frame;

export function jsonRpc(url: URL): Framing {
  const envelope = jsonRpcEnvelope(url);
  return ({ name }, params) => envelope(name, params);
}

/** Returns a function that builds JSON-RPC requests to one URL, with increasing ids. */
export function jsonRpcEnvelope({ href }: URL): (method: string, params: object | undefined) => Frame {
  let calls = 0;
  return (method, params) => {
    const id = ++calls;
    return {
      method: "POST",
      url: href,
      body: JSON.stringify({ jsonrpc: "2.0", id, method, params }),
      unwrap(json) {
        if (json === undefined) return undefined;
        // Some proxies convert the id to a string.
        if (isObject(json) && (json.id === id || json.id === String(id))) return json.result;
        throw uncertain("INVALID_ANSWER", "The agent did not send a JSON-RPC response with this request's id");
      },
    };
  };
}

export function rest({ origin, pathname, search }: URL): Framing {
  const base = origin + pathname.replace(/\/$/, "");
  return ({ routes: [{ method, path }] }, request) => {
    const fields: Record<string, unknown> = { ...request };
    const template = fields.tenant ? `/{tenant}${path}` : path;
    const url = base + template.replace(/\{(\w+)\}/g, (_, name) => takeSegment(fields, name));
    if (method === "POST") return { method, url: url + search, body: JSON.stringify(fields), unwrap };
    const query = new URLSearchParams(search);
    for (const [name, value] of Object.entries(fields)) if (value !== undefined) query.set(name, String(value));
    return { method, url: query.size ? `${url}?${query}` : url, unwrap };
  };
}

const unwrap = (json: unknown) => json;

function takeSegment(fields: Record<string, unknown>, name: string): string {
  const value = fields[name];
  fields[name] = undefined;
  // URL parsers resolve dot segments even when escaped, which would send the request to another route.
  if (typeof value === "string" && !/^\.{0,2}$/.test(value)) return encodeURIComponent(value);
  throw unsent("INVALID_PARAMS", `${name} must be a string other than "", "." and ".."`);
}
