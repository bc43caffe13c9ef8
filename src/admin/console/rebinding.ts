import { isIP } from "node:net";
import { unbracket } from "../../egress/addresses.js";
import type { Incoming } from "../../gate/session.js";
import { permissionDenied } from "../../protocol/errors.js";
import type { ConsoleOptions } from "./options.js";

/** Blocks DNS rebinding: the Host header must be a configured name, localhost or an IP address. */
export function checkHost({ addresses, deployment }: ConsoleOptions, { headers }: Incoming): void {
  const name = URL.parse(`http://${headers.host ?? ""}`)?.hostname ?? "";
  const known = ["localhost", new URL(addresses.publicUrl).hostname, ...deployment.config.console.hosts];
  if (known.includes(name) || isIP(unbracket(name))) return;
  throw permissionDenied(
    "The console is not served under this host name. Open it at publicUrl, or list the name in console.hosts",
  );
}
