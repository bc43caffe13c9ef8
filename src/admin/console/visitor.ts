/** Lets a task's sign-in link learn who holds the browser, from the console's provider. It gives no console session. */
import { createSession } from "../../gate/identity/sessions.js";
import type { Principal } from "../../store/audit-record.js";
import { type Expiring, sealedCookie } from "./cookies.js";
import type { ConsoleOptions } from "./options.js";
import type { Person } from "./session.js";

export interface Visitor extends Expiring {
  person: Person;
}

/** Lax, because the browser comes back from a provider's site. */
export const visitorCookie = (site: ConsoleOptions) => sealedCookie<Visitor>(site, "visitor", "Lax");

/** Where a browser goes to be identified. It comes back to the sign-in link, with the cookie. */
export const identifyUrl = ({ addresses }: ConsoleOptions, link: string): string =>
  `${addresses.publicUrl}/_legate/console/oidc?link=${encodeURIComponent(link)}`;

export const visitorPrincipal = ({ person }: Visitor): Principal => {
  const { issuer, tenant, user, aliases, pairwise } = person;
  return createSession({ issuer, caller: { tenant, agent: "legate:sign-in", user, scopes: [] }, aliases, pairwise });
};
