/** Makes every outbound HTTP connection, and protects against SSRF. undici is loaded on first use. */
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { createSecureContext, type SecureContext, type SecureContextOptions } from "node:tls";
import type { Agent } from "undici";
import { createConnector, type Dial, dialTls, publicAddresses, type Resolve, resolveByDns } from "./address-check.js";
import { bracket, isLoopback } from "./addresses.js";
import type { EgressLimits, RequestDispatcher } from "./dispatch.js";
import { EgressError } from "./errors.js";
import { createOutbound, type Outbound, parseUrl } from "./outbound.js";
import { dialThrough, forwardThrough } from "./proxy.js";
import type { ChooseProxy, HttpProxy } from "./proxy-variables.js";

export type { Dial, Resolve } from "./address-check.js";
export { isLoopback } from "./addresses.js";
export type { EgressLimits, RequestOptions } from "./dispatch.js";
export { EgressError, type EgressErrorCode } from "./errors.js";
export type { FetchOptions, Outbound, Reply } from "./outbound.js";

export interface EgressOptions extends EgressLimits {
  /** Origins that callers may name although they are private or plain HTTP. */
  allow?: readonly string[];
  /** Without it, every connection is direct. */
  proxy?: ChooseProxy | undefined;
  resolve?: Resolve;
  dial?: Dial;
}

export interface ConfiguredOptions extends EgressLimits {
  /** Permits plain HTTP beyond loopback. */
  plaintext?: boolean;
  /** A private authority to trust, and a client certificate to present. */
  tls?: Pick<SecureContextOptions, "ca" | "cert" | "key">;
}

/** `request` and `fetch` are for addresses that a caller named: listed origins, or HTTPS to a public address. */
export interface Egress extends Required<Outbound> {
  /** Checks a caller's URL without connecting. The check is repeated on every connection. */
  check(url: string | URL): Promise<URL>;
  /** Whether the URL's origin is in `allow`. */
  isListed(url: string | URL): boolean;
  /** Returns a client for one origin that the operator configured. This does not allow callers to name that origin. */
  configured(url: string | URL, options?: ConfiguredOptions): Outbound & { proxy?: HttpProxy | undefined };
  /** Returns a client for a server in this process. Whatever a request's URL, it goes over a stream from `connect`. */
  inProcess(connect: () => Duplex): Outbound;
  /** Ends every connection, and fails the requests that are under way. */
  close(): Promise<void>;
}

export function createEgress(options: EgressOptions = {}): Egress {
  const { allow = [], proxy: chooseProxy, resolve = resolveByDns, dial = dialTls, ...defaults } = options;
  const listed = new Set(allow.map((origin) => parseUrl(origin).origin));
  const agents: Promise<Agent>[] = [];
  let tunnels: (() => Promise<Agent>) | undefined;
  let closed = false;

  function pool(connect?: Agent.Options["connect"]): () => Promise<Agent> {
    let agent: Promise<Agent> | undefined;
    return () => {
      if (closed) throw new EgressError("UNREACHABLE", "The server is shutting down");
      if (!agent) {
        agent = import("undici").then(({ Agent }) => new Agent({ connect }));
        agents.push(agent);
      }
      return agent;
    };
  }

  // Separate pools, so that a connection opened without the address check never carries a request that needs it.
  const direct = pool();
  const addressChecked = pool(
    createConnector(
      (hostname) => publicAddresses(hostname, resolve),
      (target) => {
        const proxy = chooseProxy?.(new URL(`https://${bracket(target.hostname)}:${target.port}`));
        return (proxy ? dialThrough(proxy) : dial)(target);
      },
    ),
  );

  /** The pool for an origin that the operator named. A proxy is given its name, which may not resolve here. */
  function trusted(url: URL, secureContext?: SecureContext): () => Promise<RequestDispatcher> {
    const proxy = chooseProxy?.(url);
    if (!proxy) return secureContext ? pool({ secureContext }) : direct;
    if (url.protocol === "http:") return async () => forwardThrough(proxy, await direct());
    const tunnelled = () => pool(createConnector(async (hostname) => [hostname], dialThrough(proxy, secureContext)));
    if (secureContext) return tunnelled();
    tunnels ??= tunnelled();
    return tunnels;
  }

  function needsAddressCheck(url: URL): boolean {
    if (listed.has(url.origin)) return false;
    if (url.protocol === "https:") return true;
    throw new EgressError("REFUSED", `${url.origin} is not HTTPS. An operator can admit it with egress.allow`);
  }

  return {
    ...createOutbound((url) => (needsAddressCheck(url) ? addressChecked() : trusted(url)()), defaults),

    async check(address) {
      const url = parseUrl(address);
      if (needsAddressCheck(url)) await publicAddresses(url.hostname, resolve);
      return url;
    },

    isListed: (url) => listed.has(URL.parse(String(url))?.origin ?? ""),

    configured(address, { plaintext, tls, ...limits } = {}) {
      const configuredUrl = parseUrl(address);
      const { origin, protocol, hostname } = configuredUrl;
      if (protocol === "http:" && !plaintext && !isLoopback(hostname)) {
        throw new EgressError("REFUSED", `${origin} is plain HTTP beyond loopback. Use https, or set plaintext: true`);
      }
      const agent = trusted(configuredUrl, tls && protocol === "https:" ? createSecureContext(tls) : undefined);
      const route = (url: URL) => {
        if (url.origin === origin) return agent();
        throw new EgressError("REFUSED", `${url.origin} is not the configured origin, ${origin}`);
      };
      return { ...createOutbound(route, { ...defaults, ...limits }), proxy: chooseProxy?.(configuredUrl) };
    },

    inProcess(connect) {
      const agent = pool((_, connected) => queueMicrotask(() => connected(null, connect() as Socket)));
      return createOutbound(agent, defaults);
    },

    async close() {
      closed = true;
      await Promise.all(agents.map(async (agent) => (await agent).destroy()));
    },
  };
}
