/** Checks who may decide an approval. Callers have already checked that the task is in the approver's tenant. */
import { A2AError } from "../protocol/errors.js";
import type { Principal } from "../store/audit-record.js";
import { hashName, People, type Person, toPerson } from "./people.js";
import { requireScopes } from "./scopes.js";
import type { KeyMaker, Session } from "./session.js";

/** Throws if this credential can decide no approval at all. `clients` is `approvals.clients`. */
export function checkApprover(approver: Session, clients: readonly string[]): void {
  if (!approver.caller.scopes.includes("legate.confirm")) requireScopes(approver.caller, ["legate.approve"]);
  const listed = clients.map(hashName);
  checkApproverAndMakers(approver, ({ delegated, needsListing, agent }) => {
    if (delegated) return "A token with an act claim cannot decide an approval";
    if (!needsListing || listed.includes(agent)) return undefined;
    return "A user's token decides an approval only from a client listed in approvals.clients";
  });
}

/** Throws unless the approver may decide for a task of this owner. */
export function checkApproverForOwner(approver: Session, owner: Principal, people = new People()): void {
  // Compare names regardless of issuer, and whether they name an agent or a user, to err on the side of refusal.
  const calling = [owner.caller.agent, ...owner.caller.chain].map(hashName);
  const requester = toPerson(owner);
  checkApproverAndMakers(approver, ({ agent, person }, isMaker) => {
    if ([agent, ...person.names].some((name) => calling.includes(name)))
      return "The calling agent and the agents in its chain cannot decide their own approval";
    const comparison = people.comparePersons(person, requester);
    if (comparison.result === "unknown")
      return `Legate cannot tell whether the approver is the task's own user. ${comparison.reason}`;
    const isOwn = comparison.result === "same";
    if (isMaker) return isOwn ? "Users confirm their own task with their own credential" : undefined;
    requireScopes(approver.caller, [isOwn ? "legate.confirm" : "legate.approve"]);
    return undefined;
  });
}

/** The parties whose approval limits a new key inherits: this caller, and the makers of the caller's own key. */
export function listKeyMakers(session: Session): KeyMaker[] {
  const { caller, delegated, console, makers = [] } = session;
  const needsListing = caller.user !== undefined && !console;
  return [{ agent: hashName(caller.agent), person: toPerson(session), delegated, needsListing }, ...makers];
}

/** Everyone who may be behind a vote: the credential's own subject, and those who made or rotated its API key. */
export interface Voter {
  people: readonly Person[];
}

export const toVoter = (session: Session): Voter => ({ people: listKeyMakers(session).map(({ person }) => person) });

/** Returns why two voters do not count as two people, if they do not. Where Legate cannot tell, they do not. */
export function whyNotAnotherPerson(voter: Voter, earlier: Voter, people: People): string | undefined {
  const pairs = voter.people.flatMap((first) => earlier.people.map((second) => [first, second] as const));
  let doubt: string | undefined;
  for (const [first, second] of pairs) {
    const comparison = people.comparePersons(first, second);
    // A service has no user id, and is known by its name.
    const isSameService = !first.id && !second.id && first.names[0] === second.names[0];
    if (comparison.result === "same" || isSameService)
      return "You have approved this already, and it needs another person. An API key counts as whoever made or rotated it";
    if (comparison.result === "unknown")
      doubt = `Legate cannot tell whether you are one of those who have approved this already. ${comparison.reason}`;
  }
  return doubt;
}

/** Runs `check` on the approver and on each maker of its API key. Throws the first problem that it returns. */
function checkApproverAndMakers(
  approver: Session,
  check: (party: KeyMaker, isMaker: boolean) => string | undefined,
): void {
  for (const [index, party] of listKeyMakers(approver).entries()) {
    const problem = check(party, index > 0);
    if (!problem) continue;
    const inherited = index > 0 ? "An API key cannot decide what the caller who made or rotated it could not. " : "";
    throw new A2AError("PERMISSION_DENIED", inherited + problem);
  }
}
