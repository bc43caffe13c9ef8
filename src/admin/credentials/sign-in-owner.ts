/** Checks that the person who opened a task's sign-in link owns the task, by having them sign in to Legate first. */
import { People, toPerson } from "../../gate/people.js";
import type { Incoming } from "../../gate/session.js";
import { A2AError } from "../../protocol/errors.js";
import type { Principal } from "../../store/audit-record.js";
import type { TaskRecord } from "../../store/task-record.js";
import { signInRules } from "../console/id-token.js";
import type { ConsoleOptions } from "../console/options.js";
import { visitorCookie, visitorPrincipal } from "../console/visitor.js";

/** `unidentified`: the visitor has yet to sign in. `unknown`: that cannot prove ownership, so a code must. */
export type OwnerCheck = { owner: Principal } | "unidentified" | "unknown";

export function createOwnerCheck(options: ConsoleOptions) {
  const { commits, config } = options.deployment;
  const oidc = config.console.enabled ? config.console.oidc : undefined;
  const issuer = oidc && (signInRules(oidc, config.auth?.issuers).issuer ?? oidc.issuer);
  const people = new People(config.auth?.directories);
  const visitors = visitorCookie(options);

  /** The check throws if the visitor is known not to be the owner. */
  return async ({ id, principal }: TaskRecord, provider: string, incoming: Incoming): Promise<OwnerCheck> => {
    const owner = toPerson(principal);
    const canSignIn = issuer && owner.id !== undefined && people.issuersSharingIds(owner.issuer).includes(issuer);
    if (!canSignIn || config.oauth[provider]?.confirm === "code") return "unknown";
    const visitor = visitors.read(incoming);
    if (!visitor) return "unidentified";
    const person = visitorPrincipal(visitor);
    const { result } = people.compare(principal, person);
    if (result !== "different") return result === "same" ? { owner: person } : "unknown";
    const detail = { provider, code: "NOT_THE_OWNER" };
    await commits.commit([], [{ action: "credential.refuse", by: person, task: id, detail }]);
    throw new A2AError(
      "PERMISSION_DENIED",
      "This sign-in link is for someone else's task, and would have given them access to your account",
      // Delete the cookie, so that the owner can sign in next in the same browser.
      { headers: { "set-cookie": visitors.write() } },
    );
  };
}
