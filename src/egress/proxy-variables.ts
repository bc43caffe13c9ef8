/** Reads HTTPS_PROXY, HTTP_PROXY and NO_PROXY. As in curl, the lower-case name takes precedence. */
import { isIP } from "node:net";
import { unescape as decode } from "node:querystring";
import ipaddr from "ipaddr.js";
import { isLoopback, unbracket } from "./addresses.js";

export interface HttpProxy {
  /** The proxy's URL, without credentials. */
  url: URL;
  /** The user name and password, joined by a colon. */
  credentials: string | undefined;
}

/** Returns the proxy through which a URL is reached, or nothing if it is reached directly. */
export type ChooseProxy = (target: URL) => HttpProxy | undefined;

/** Throws if a variable cannot be used. The message does not quote it, since it may hold a password. */
export function readProxyVariables(env: NodeJS.ProcessEnv): ChooseProxy {
  const read = (name: string) => (env[name.toLowerCase()] || env[name] || "").trim();
  const [secure, plain] = ["HTTPS_PROXY", "HTTP_PROXY"].map((name) => parseProxy(name, read(name)));
  const exceptions = read("NO_PROXY")
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  return (target) => {
    const isSecure = target.protocol === "https:";
    const host = unbracket(target.hostname).replace(/\.$/, "");
    const port = target.port || (isSecure ? "443" : "80");
    // On the proxy, these would name the proxy's own machine.
    if (isLoopback(host) || host.endsWith(".localhost") || host === "0.0.0.0" || host === "::") return undefined;
    if (exceptions.some((entry) => matches(entry, host, port))) return undefined;
    return isSecure ? secure : plain;
  };
}

function parseProxy(name: string, value: string): HttpProxy | undefined {
  if (!value) return undefined;
  const url = URL.parse(value.includes("://") ? value : `http://${value}`);
  if ((url?.protocol !== "http:" && url?.protocol !== "https:") || url.href !== new URL("/", url).href)
    throw new Error(
      `${name} must be an http or https URL, such as http://proxy.internal:3128, with any password percent-encoded`,
    );
  return {
    url: new URL(url.origin),
    credentials: url.username ? decode(`${url.username}:${url.password}`) : undefined,
  };
}

/** A NO_PROXY entry is `*`, an address, a CIDR range, or a domain with its subdomains. It may have a port. */
function matches(entry: string, host: string, port: string): boolean {
  if (entry === "*") return true;
  const [, name = entry, onlyPort = port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (onlyPort !== port) return false;
  if (!isIP(host)) return `.${host}`.endsWith(`.${name.replace(/^\*?\.|\.$/g, "")}`);
  const address = unbracket(name);
  const range = isIP(address) ? `${address}/${isIP(address) === 4 ? 32 : 128}` : address;
  if (!ipaddr.isValidCIDR(range)) return false;
  const [ip, network] = [ipaddr.parse(host), ipaddr.parseCIDR(range)];
  return ip.kind() === network[0].kind() && ip.match(network);
}
