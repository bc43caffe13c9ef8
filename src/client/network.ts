import { platform } from "#client-platform";
import { unsent } from "./errors.js";
import type { Network, NetworkOptions } from "./transport.js";

/** The caller's transport, which the caller also closes, or else the platform's own. */
export function openNetwork(options: NetworkOptions): Network {
  const { transport } = options;
  return transport ? { transport, close: async () => {} } : platform.createNetwork(options);
}

/** Takes a parsed URL, in which every spelling of an address has become one. */
export const isLoopback = ({ hostname }: URL) => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

/** Parses an address that will be sent requests: HTTPS, or plain HTTP on loopback. */
export function secureUrl(address: string | URL, { plaintext }: NetworkOptions): URL {
  const url = URL.parse(String(address));
  if (url?.protocol !== "https:" && url?.protocol !== "http:") {
    throw unsent("INVALID_OPTION", "An address must be an absolute URL, such as https://agent.example.com");
  }
  if (url.username || url.password) throw unsent("INVALID_OPTION", "A URL must not contain credentials");
  if (url.protocol === "http:" && !plaintext && !isLoopback(url)) {
    throw unsent("INSECURE_URL", `${url.origin} is plain HTTP beyond loopback. Use https, or set plaintext: true`);
  }
  return url;
}
