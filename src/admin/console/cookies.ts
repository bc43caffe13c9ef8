/** Sealed values that a browser keeps for the console. */
import type { Incoming } from "../../gate/session.js";
import { signInRules } from "./id-token.js";
import type { ConsoleOptions } from "./options.js";

/** How long a user may take to sign in at an identity provider. */
export const SIGN_IN_MS = 15 * 60_000;

/** For a response whose URL or body carries a secret. */
export const PRIVATE_HEADERS = { "cache-control": "no-store", "referrer-policy": "no-referrer" };

export interface Expiring {
  expiresAt: number;
}

/** Seals values for one purpose. A change to who may sign in voids all that were sealed before it. */
export function sealer<T extends Expiring>({ agent, deployment: { config, secret } }: ConsoleOptions, purpose: string) {
  const { oidc, link } = config.console;
  const rules = oidc && signInRules(oidc, config.auth?.issuers);
  const context = JSON.stringify(["console", purpose, agent.name, oidc, rules, link, config.auth !== undefined]);
  return {
    seal: (value: T): string => secret.perishable.seal(JSON.stringify(value), context),
    /** Forged and expired get one answer. */
    open(sealed: string): T | undefined {
      try {
        const value: T = JSON.parse(secret.perishable.open(sealed, context));
        return value.expiresAt > Date.now() ? value : undefined;
      } catch {
        return undefined;
      }
    },
  };
}

export function sealedCookie<T extends Expiring>(options: ConsoleOptions, purpose: string, sameSite: "Strict" | "Lax") {
  const { seal, open } = sealer<T>(options, purpose);
  const place = () => {
    const { protocol, port, pathname } = new URL(options.addresses.publicUrl);
    const secure = protocol === "https:";
    // Browsers share cookies between the ports of a host.
    const name = `${secure ? "__Secure-" : ""}legate-${purpose}${port}`;
    return { name, attributes: `Path=${pathname}; HttpOnly; SameSite=${sameSite}${secure ? "; Secure" : ""}` };
  };
  return {
    /** The Set-Cookie header that stores a value, or with none removes it. */
    write(value?: T): string {
      const { name, attributes } = place();
      const seconds = value ? Math.ceil((value.expiresAt - Date.now()) / 1000) : 0;
      return `${name}=${value ? seal(value) : ""}; Max-Age=${seconds}; ${attributes}`;
    },
    read({ headers }: Incoming): T | undefined {
      const start = `${place().name}=`;
      const sent = headers.cookie?.split(/; */).find((pair) => pair.startsWith(start));
      return sent === undefined ? undefined : open(sent.slice(start.length));
    },
  };
}
