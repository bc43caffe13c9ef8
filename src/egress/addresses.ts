import { isIP } from "node:net";
import ipaddr from "ipaddr.js";

const GLOBAL_UNICAST = ipaddr.IPv6.parseCIDR("2000::/3");
/** Azure's host agent lives in public address space, but is as private as any metadata service. */
const AZURE_HOST = "168.63.129.16";

export function unbracket(host: string): string {
  return host.replace(/^\[(.*)\]$/, "$1");
}

/** A host name or address as it is written in a URL. */
export const bracket = (host: string): string => (isIP(host) === 6 ? `[${host}]` : host);

/** Whether a host name or address, bracketed or not, is this machine. No name is resolved. */
export function isLoopback(host: string): boolean {
  const name = unbracket(host).toLowerCase();
  return name === "localhost" || (isIP(name) !== 0 && ipaddr.process(name).range() === "loopback");
}

/** Whether an IP address is on the public internet. Mapped and NAT64 addresses count as the IPv4 address inside. */
export function isPublic(address: string): boolean {
  if (!isIP(address) || address.includes("%")) return false;
  const ip = ipaddr.process(address);
  if (ip instanceof ipaddr.IPv4) return ip.range() === "unicast" && ip.toString() !== AZURE_HOST;
  if (ip.match(ipaddr.IPv6.parseCIDR("64:ff9b::/96"))) return isPublic(ip.toByteArray().slice(12).join("."));
  return ip.match(GLOBAL_UNICAST) && ip.range() === "unicast";
}
