import { isIPv6 } from "node:net";
import { z } from "zod";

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

/** An http or https URL with no credentials, query or fragment. */
export const httpUrl = z.string().transform((value, context) => {
  const url = URL.parse(value);
  if (url && /^https?:$/.test(url.protocol) && url.href === url.origin + url.pathname) return url;
  context.addIssue("must be an http:// or https:// URL with no credentials, query or fragment");
  return z.NEVER;
});
