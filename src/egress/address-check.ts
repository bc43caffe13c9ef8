/** The SSRF check: resolves a host name, requires every address to be public, and connects only to those addresses. */
import { Resolver } from "node:dns/promises";
import { isIP, type Socket } from "node:net";
import type { buildConnector } from "undici";
import { bracket, isPublic, unbracket } from "./addresses.js";
import { EgressError } from "./errors.js";

export type Resolve = (hostname: string) => Promise<string[]>;

/** Opens a TLS connection to one of `addresses`, all of them checked, and verifies the certificate for `hostname`. */
export type Dial = (target: { hostname: string; port: number; addresses: string[] }) => Promise<Socket>;

/** Asks DNS directly. `dns.lookup` would let a caller's slow name server occupy Node's thread pool. */
export const resolveByDns: Resolve = async (hostname) => {
  const resolver = new Resolver({ timeout: 2000, tries: 2 });
  const answers = await Promise.allSettled([resolver.resolve4(hostname), resolver.resolve6(hostname)]);
  return answers.flatMap((answer) => (answer.status === "fulfilled" ? answer.value : []));
};

export const dialTls: Dial = async ({ hostname, port, addresses }) => {
  const { buildConnector } = await import("undici");
  const checked = addresses.map((address) => ({ address, family: isIP(address) }));
  const connect = buildConnector({
    autoSelectFamily: true,
    lookup: (_hostname, _options, done) => process.nextTick(done, null, checked),
  });
  const host = bracket(hostname);
  return new Promise((resolve, reject) => {
    connect({ protocol: "https:", hostname, host, port: String(port) }, (error, socket) =>
      error ? reject(error) : resolve(socket),
    );
  });
};

/** Returns a host's addresses. Throws unless every one is public. */
export async function publicAddresses(host: string, resolve: Resolve): Promise<string[]> {
  const hostname = unbracket(host);
  // One message for both failures, so that a caller cannot learn which internal names exist.
  const message = `${host} is not a public address. An operator can admit its origin with egress.allow`;
  if (/(^|\.)localhost\.?$/.test(hostname)) throw new EgressError("REFUSED", message);
  const addresses = isIP(hostname) ? [hostname] : await resolve(hostname).catch(() => []);
  if (addresses.length === 0) throw new EgressError("UNREACHABLE", message);
  if (!addresses.every(isPublic)) throw new EgressError("REFUSED", message);
  return addresses;
}

/** Resolves once per connection and dials those same addresses, which prevents DNS rebinding. */
export function createConnector(findAddresses: Resolve, dial: Dial): buildConnector.connector {
  return ({ hostname, port }, done) => {
    findAddresses(hostname)
      .then((addresses) => dial({ hostname, port: Number(port || 443), addresses }))
      .then(
        (socket) => done(null, socket),
        (error: Error) => done(error, null),
      );
  };
}
