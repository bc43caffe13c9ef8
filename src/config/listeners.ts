import { BlockList, isIPv6 } from "node:net";
import { z } from "zod";
import { isLoopback } from "../egress/addresses.js";
import type { ConfigProblem } from "./errors.js";
import { httpUrl, type PathSchema } from "./values.js";

/** Where a listener binds. An IPv6 host has no brackets, and port 0 asks for any free port. */
export interface Address {
  host: string;
  port: number;
}

/** Writes an address as `host:port`, with brackets around an IPv6 host. */
export const formatAddress = ({ host, port }: Address): string => `${host.includes(":") ? `[${host}]` : host}:${port}`;

const EXPECTED = "must be host:port, such as 127.0.0.1:4100 or [::1]:4100";

/** `host:port`, or a port alone, which is on 127.0.0.1. */
export const address = z
  .union([z.string(), z.number(), z.strictObject({ host: z.string(), port: z.coerce.number<number>() })], EXPECTED)
  .transform((value, context): Address => {
    const written = typeof value === "object" ? formatAddress(value) : String(value).trim();
    const [, ipv6, name, port] = /^(?:\[(.+)\]:|([\w.-]+):)?(\d+)$/.exec(written) ?? [];
    if (!(Number(port) <= 65_535) || (ipv6 !== undefined && !isIPv6(ipv6))) {
      context.addIssue(`${EXPECTED}, not ${JSON.stringify(written)}`);
    }
    return { host: ipv6 ?? name ?? "127.0.0.1", port: Number(port) };
  });

const proxy = z
  .union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()], "must be an IP address or a range, such as 10.0.0.0/8")
  .refine((range) => !range.endsWith("/0"), "would trust every caller: name the addresses of the proxies");

/** The keys that say where the server listens, and how callers reach it. */
export const listenerKeys = (path: PathSchema) => ({
  listen: address.prefault("127.0.0.1:4100"),
  grpc: address.optional(),
  publicUrl: httpUrl.transform((url) => url.href.replace(/\/+$/, "")).optional(),
  publicGrpc: z
    .string()
    .regex(/^(\[[\da-f:.]+\]|[\w.-]+):\d{1,5}$/i, "must be host:port, such as orders.example.com:443")
    .optional(),
  tls: z.strictObject({ cert: path, key: path, clientCa: path.optional() }).optional(),
  trustedProxies: z.array(proxy).default([]),
});

interface Exposure {
  listen: Address;
  grpc?: Address;
  publicUrl?: string;
  tls?: object;
  trustedProxies: string[];
  auth?: object;
}

/** Tests whether an address may use plain HTTP: loopback and the proxies may. Undefined with TLS or without proxies. */
export function createPlaintextCheck({ tls, trustedProxies }: Pick<Exposure, "tls" | "trustedProxies">) {
  if (tls || trustedProxies.length === 0) return undefined;
  const ipFamily = (ip: string) => (isIPv6(ip) ? "ipv6" : "ipv4");
  const proxies = new BlockList();
  for (const range of trustedProxies) {
    const [ip = "", bits] = range.split("/");
    if (bits) proxies.addSubnet(ip, Number(bits), ipFamily(ip));
    else proxies.addAddress(ip, ipFamily(ip));
  }
  return (ip: string): boolean => isLoopback(ip) || proxies.check(ip, ipFamily(ip));
}

/** A listener that other machines can reach needs `auth`, and must not receive credentials unencrypted. */
export function findExposureProblems(config: Exposure): ConfigProblem[] {
  const proxied = config.trustedProxies.length > 0 && config.publicUrl?.startsWith("https:");
  const needs = [
    ...(config.auth ? [] : ["auth"]),
    ...(config.tls || proxied ? [] : ["either tls, or trustedProxies and an https publicUrl"]),
  ];
  return (["listen", "grpc"] as const).flatMap((key) => {
    const listener = config[key];
    if (!listener || isLoopback(listener.host) || needs.length === 0) return [];
    return { path: [key], message: `${formatAddress(listener)} is beyond loopback, so set ${needs.join(" and ")}` };
  });
}
