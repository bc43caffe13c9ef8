import { platform } from "#client-platform";
import { unsent } from "./errors.js";
import type { Network, NetworkOptions } from "./transport.js";

/** Uses the caller's transport, which the caller is responsible for closing, or else the platform's default. */
export function openNetwork(options: NetworkOptions): Network {
  const { transport } = options;
  return transport ? { transport, close: async () => {} } : platform.createNetwork(options);
}

/** Takes a parsed URL, because parsing normalizes the many spellings of an IP address. */
export const isLoopback = ({ hostname }: URL) => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

/** Parses a URL to send requests to. It must be HTTPS, unless it is on loopback or `plaintext` is set. */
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
