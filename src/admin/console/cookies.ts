/** Encrypted, expiring values that the browser stores, as cookies or in sign-in links. */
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

/** Encrypts values for one purpose. Changing the sign-in configuration invalidates all earlier values. */
export function createSealer<T extends Expiring>(
  { agent, deployment: { config, secret } }: ConsoleOptions,
  purpose: string,
) {
  const { oidc, link } = config.console;
  const rules = oidc && signInRules(oidc, config.auth?.issuers);
  const context = JSON.stringify(["console", purpose, agent.name, oidc, rules, link, config.auth !== undefined]);
  return {
    seal: (value: T): string => secret.perishable.seal(JSON.stringify(value), context),
    /** Returns undefined for a forged value and for an expired one alike. */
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
  const { seal, open } = createSealer<T>(options, purpose);
  const cookieSettings = () => {
    const { protocol, port, pathname } = new URL(options.addresses.publicUrl);
    const secure = protocol === "https:";
    // Browsers share cookies between the ports of a host, so the name includes the port.
    const name = `${secure ? "__Secure-" : ""}legate-${purpose}${port}`;
    return { name, attributes: `Path=${pathname}; HttpOnly; SameSite=${sameSite}${secure ? "; Secure" : ""}` };
  };
  return {
    /** Returns the Set-Cookie header that stores `value`, or deletes the cookie if there is no value. */
    write(value?: T): string {
      const { name, attributes } = cookieSettings();
      const seconds = value ? Math.ceil((value.expiresAt - Date.now()) / 1000) : 0;
      return `${name}=${value ? seal(value) : ""}; Max-Age=${seconds}; ${attributes}`;
    },
    read({ headers }: Incoming): T | undefined {
      const start = `${cookieSettings().name}=`;
      const sent = headers.cookie?.split(/; */).find((pair) => pair.startsWith(start));
      return sent === undefined ? undefined : open(sent.slice(start.length));
    },
  };
}
