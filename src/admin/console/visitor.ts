/** A cookie that identifies the person who opened a task's sign-in link. It grants no access to the console. */
import { createSession } from "../../gate/identity/sessions.js";
import type { Principal } from "../../store/audit-record.js";
import { type Expiring, sealedCookie } from "./cookies.js";
import type { ConsoleUser } from "./id-token.js";
import type { ConsoleOptions } from "./options.js";

export interface Visitor extends Expiring {
  person: ConsoleUser;
}

/** SameSite=Lax, because the browser returns from the provider's site. */
export const visitorCookie = (options: ConsoleOptions) => sealedCookie<Visitor>(options, "visitor", "Lax");

export const visitorPrincipal = ({ person }: Visitor): Principal => {
  const { issuer, tenant, user, aliases, pairwise } = person;
  return createSession({ issuer, caller: { tenant, agent: "legate:sign-in", user, scopes: [] }, aliases, pairwise });
};
