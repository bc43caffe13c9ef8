import { isIP } from "node:net";
import type { Incoming } from "../../gate/session.js";
import { A2AError } from "../../protocol/errors.js";
import type { ConsoleOptions } from "./options.js";

/** Refuses a request under a name that someone else's DNS may have pointed here. An address cannot be rebound. */
export function checkHost({ addresses, deployment }: ConsoleOptions, { headers }: Incoming): void {
  const name = URL.parse(`http://${headers.host ?? ""}`)?.hostname ?? "";
  const known = ["localhost", new URL(addresses.publicUrl).hostname, ...deployment.config.console.hosts];
  if (known.includes(name) || isIP(name.replace(/^\[|\]$/g, ""))) return;
  throw new A2AError(
    "PERMISSION_DENIED",
    "The console is not served under this host name. Open it at publicUrl, or list the name in console.hosts",
  );
}
