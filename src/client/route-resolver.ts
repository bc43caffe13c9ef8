/** Resolves how to call one agent: caches its card, and opens a binding for the interface chosen from that card. */
import { platform } from "#client-platform";
import { findVersion, PROTOCOL_VERSION, type ProtocolVersion } from "../protocol/versions.js";
import type { Binding } from "./bindings/binding.js";
import { type Frame, type Framing, jsonRpc, rest } from "./bindings/framing.js";
import { httpBinding } from "./bindings/http.js";
import { type Discovered, type DiscoveryOptions, discover } from "./discovery/discover.js";
import type { FetchedCard } from "./discovery/fetch.js";
import { ClientError, errorMessage, unsent } from "./errors.js";
import { openNetwork, secureUrl } from "./network.js";
import { type Bounds, raceDeadline } from "./time.js";
import type { Network } from "./transport.js";

export interface AgentRoute extends Discovered {
  binding: Binding;
}

type ResolverOptions = DiscoveryOptions & { maxBytes: number };

const FRAMINGS: Record<ProtocolVersion, (url: URL, binding: string) => Promise<Framing>> = {
  "1.0": async (url, binding) => (binding === "JSONRPC" ? jsonRpc : rest)(url),
  "0.3": async (url) => (await import("./bindings/v03.js")).v03JsonRpc(url),
};

export class RouteResolver {
  readonly #address: URL | undefined;
  readonly #options: ResolverOptions;
  readonly #network: Network;
  /** Bindings stay open until `close`, because one that a newer card no longer lists may still carry streams. */
  readonly #bindings = new Map<string, Binding>();
  #route: AgentRoute | undefined;
  #fetched: FetchedCard | undefined;
  #refreshing: Promise<AgentRoute> | undefined;
  #closed = false;

  constructor(address: URL | undefined, options: ResolverOptions) {
    this.#address = address;
    this.#network = openNetwork(options);
    this.#options = { ...options, transport: this.#network.transport };
  }

  get lastRoute(): AgentRoute {
    if (!this.#route) throw unsent("NO_INTERFACE", "The client is not connected yet");
    return this.#route;
  }

  /** Returns the route, and refreshes the card first if it has expired. If the refresh fails, so does the call. */
  current(bounds: Bounds): AgentRoute | Promise<AgentRoute> {
    this.#checkOpen();
    if (this.#route && Date.now() < this.#route.expiresAt) return this.#route;
    this.#refreshing ??= this.#refresh().finally(() => (this.#refreshing = undefined));
    return raceDeadline(bounds, this.#refreshing);
  }

  /** Returns a binding for one fixed request. Rejects any origin but the agent's and those that the user listed. */
  bindFrame(frame: Frame): Binding {
    const { origin } = secureUrl(frame.url, this.#options);
    const trusted = [this.lastRoute.url, this.#address ?? [], this.#options.origins ?? []].flat();
    if (trusted.some((url) => new URL(url).origin === origin))
      return httpBinding(() => frame, this.#network.transport(origin));
    const message = `The task points to ${origin}, which you did not name. If you trust it, add it to origins`;
    throw unsent("FOREIGN_ORIGIN", message);
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const binding of this.#bindings.values()) binding.close?.();
    await this.#network.close();
  }

  #checkOpen(): void {
    if (this.#closed) throw unsent("CLOSED", "The client is closed");
  }

  async #refresh(): Promise<AgentRoute> {
    // Drop the cached card until this refresh succeeds: a server may keep the same ETag after fixing a signature.
    const previous = this.#fetched;
    this.#fetched = undefined;
    const found = await discover(this.#address, this.#options, previous).catch((error) => {
      if (error instanceof ClientError) throw error;
      throw unsent("UNTRUSTED_CARD", `The card or its keys could not be loaded: ${errorMessage(error)}`, error);
    });
    const key = `${found.interface.protocolBinding} ${found.interface.protocolVersion} ${found.url}`;
    const binding =
      this.#bindings.get(key) ??
      (await this.#bind(found).catch((error) => {
        throw unsent("INVALID_OPTION", `${found.url.origin} cannot be used: ${errorMessage(error)}`, error);
      }));
    this.#checkOpen();
    this.#bindings.set(key, binding);
    this.#fetched = found.fetched;
    this.#route = { ...found, binding };
    return this.#route;
  }

  async #bind({ url, interface: entry }: Discovered): Promise<Binding> {
    if (entry.protocolBinding === "GRPC" && platform.loadGrpc) {
      const [grpc, { GrpcBinding }] = await Promise.all([platform.loadGrpc(), import("./bindings/grpc.js")]);
      return new GrpcBinding(grpc, url, { ...this.#options, proxy: this.#network.transport(url.origin).proxy });
    }
    const framing = await FRAMINGS[findVersion(entry.protocolVersion) ?? PROTOCOL_VERSION](url, entry.protocolBinding);
    return httpBinding(framing, this.#network.transport(url.origin));
  }
}
