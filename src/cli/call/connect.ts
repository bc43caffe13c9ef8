/** Builds a client from a command's URL and connection options. */
import { keySet } from "../../client/discovery/verify.js";
import {
  type Client,
  type ConnectOptions,
  connect,
  type ProtocolBinding,
  type TrustedKeys,
} from "../../client/index.js";
import { isLoopback } from "../../client/network.js";
import { isObject } from "../../protocol/values.js";
import type { ProtocolVersion } from "../../protocol/versions.js";
import { ArgumentError, UsageError } from "../errors.js";
import { findLocalServer } from "../local-server.js";
import { type CommonFlags, parseFlags, readJson, readText } from "../options.js";
import { withProgress } from "../output/progress.js";

export interface ConnectionFlags extends CommonFlags {
  token?: string;
  header?: string[];
  keys?: string;
  origins?: string[];
  card?: string;
  cardAuth?: boolean;
  endpoint?: string;
  ca?: string;
  cert?: string;
  key?: string;
  plaintext?: boolean;
  timeout?: string;
  maxBytes?: string;
  binding?: string;
  protocol?: ProtocolVersion;
}

export interface AgentTarget {
  url: string;
  settings: ConnectOptions & { keys?: TrustedKeys };
}

export async function withClient(address: string, options: ConnectionFlags, work: (client: Client) => Promise<void>) {
  const { url, settings } = await resolveTarget(address, options);
  const client = await withProgress("Connecting", connect(url, settings));
  await work(client).finally(() => client.close());
}

export async function resolveTarget(address: string, options: ConnectionFlags): Promise<AgentTarget> {
  const { origins, endpoint, plaintext, binding, protocol } = options;
  const url = parseAgentUrl(address);
  const pem = (file: string | undefined) => (file === undefined ? undefined : readText(file));
  const settings: AgentTarget["settings"] = {
    // An empty --token means no credential, not even the development key.
    token: (options.token ?? process.env.LEGATE_TOKEN)?.trim() || undefined,
    headers: Object.fromEntries((options.header ?? []).map(parseHeader)),
    keys: options.keys === undefined ? undefined : keySet(await readJson(options.keys), options.keys),
    tls: { ca: await pem(options.ca), cert: await pem(options.cert), key: await pem(options.key) },
    timeout: options.timeout === undefined ? undefined : await parseTimeout(options),
    bindings: binding === undefined ? undefined : [parseBinding(binding)],
    protocols: protocol && [protocol],
    card: options.card === undefined ? undefined : await cardSource(options.card),
    endpoint,
    origins,
    plaintext,
    ...(options.maxBytes !== undefined && (await parseSizeLimits(options))),
  };
  if (options.cardAuth) {
    const { token, headers } = settings;
    settings.cardHeaders = { ...headers, ...(token && { authorization: `Bearer ${token}` }) };
  }
  const local = isLoopback(url) ? await findLocalServer(options.config) : undefined;
  if (local && url.hostname === "localhost" && url.port === local.url.port) url.hostname = local.url.hostname;
  const hasCredential = options.token !== undefined || "authorization" in (settings.headers ?? {});
  const called = endpoint === undefined ? url : URL.parse(endpoint);
  if (local && called?.origin === local.url.origin && !hasCredential) settings.token ??= local.keys.caller;
  return { url: url.href, settings };
}

async function cardSource(given: string): Promise<string | object> {
  if (/^https?:\/\//i.test(given)) return given;
  const card = await readJson(given);
  if (!isObject(card)) throw new UsageError(`${given} must hold an Agent Card, which is a JSON object`);
  return card;
}

/** An address without a scheme defaults to https, or to http on loopback. */
function parseAgentUrl(address: string): URL {
  const plain = URL.parse(`http://${address}`);
  const scheme = plain && isLoopback(plain) ? "http" : "https";
  const url = URL.parse(address.includes("://") ? address : `${scheme}://${address}`);
  if (url) return url;
  throw new ArgumentError("The first argument must be the agent's URL, such as http://127.0.0.1:4100");
}

function parseHeader(given: string): [string, string] {
  const [, name, value = ""] = /^([\w-]+): *([ -~]*)$/.exec(given.trim()) ?? [];
  if (!name) throw new ArgumentError('--header must be a name, a colon and a value, such as "X-API-Key: abc"');
  return [name.toLowerCase(), value];
}

function parseBinding(name: string): ProtocolBinding {
  const binding = name.toUpperCase().replace(/^REST$/, "HTTP+JSON");
  if (binding === "JSONRPC" || binding === "HTTP+JSON" || binding === "GRPC") return binding;
  throw new ArgumentError("--binding must be jsonrpc, rest or grpc");
}

/** Keeps the default ratio: a stream may total 16 times the largest event. */
async function parseSizeLimits(options: ConnectionFlags): Promise<Pick<ConnectOptions, "maxBytes" | "maxStreamBytes">> {
  const [{ z }, { size, positive }] = await Promise.all([import("zod"), import("../../config/values.js")]);
  const { maxBytes } = parseFlags(z.object({ maxBytes: positive(size) }), options);
  return { maxBytes, maxStreamBytes: 16 * maxBytes };
}

async function parseTimeout(options: ConnectionFlags): Promise<number> {
  if (/^[\d.]+$/.test(options.timeout ?? "")) throw new ArgumentError("--timeout needs a unit, such as 30s");
  const [{ z }, { interval, positive }] = await Promise.all([import("zod"), import("../../config/values.js")]);
  return parseFlags(z.object({ timeout: positive(interval) }), options).timeout;
}
