import type { Config } from "../config/index.js";
import { isLoopback } from "../egress/addresses.js";
import type { ProtocolBinding } from "../protocol/card.js";

export interface BoundAddresses {
  /** The HTTP origin, such as `http://127.0.0.1:4100`. */
  url: string;
  /** `host:port`, if gRPC is served. */
  grpcAddress: string | undefined;
}

/** Where callers reach an agent. Ports may be chosen at startup, so they are known only after `bind`. */
export class Addresses {
  private bound: BoundAddresses = { url: "", grpcAddress: undefined };
  private bases: Partial<Record<ProtocolBinding, string[]>> = {};

  constructor(private readonly config: Config) {}

  bind(listening: BoundAddresses): void {
    this.bound = listening;
    this.bases = {};
  }

  get publicUrl(): string {
    return this.config.publicUrl ?? this.bound.url;
  }

  /** `host:port`, if gRPC is served. With a `publicUrl` and no `publicGrpc`, the host is the public one. */
  get publicGrpc(): string | undefined {
    const { publicGrpc, publicUrl } = this.config;
    const { grpcAddress } = this.bound;
    if (!grpcAddress) return undefined;
    return publicGrpc ?? (publicUrl ? `${new URL(publicUrl).hostname}:${grpcAddress.split(":").at(-1)}` : grpcAddress);
  }

  /** The base URLs that a DPoP proof or a request signature may name as its target, starting with the public one. */
  readonly baseUrls = (binding: ProtocolBinding): string[] => {
    this.bases[binding] ??= this.listBaseUrls(binding);
    return this.bases[binding];
  };

  private listBaseUrls(binding: ProtocolBinding): string[] {
    const { protocol } = new URL(this.publicUrl);
    const url = binding === "GRPC" ? `${protocol}//${this.publicGrpc}` : this.publicUrl;
    const { hostname } = new URL(url);
    return isLoopback(hostname) && hostname !== "localhost" ? [url, url.replace(hostname, "localhost")] : [url];
  }
}
