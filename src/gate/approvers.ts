/** Who may decide an approval. The task is already known to be in the approver's tenant. */
import { A2AError } from "../protocol/errors.js";
import { subjectOf } from "../store/approvals.js";
import type { Principal } from "../store/audit-record.js";
import { requireScopes } from "./scopes.js";
import type { Session } from "./session.js";

/** Refuses a credential that can decide nothing at all. `clients` are those whose users' tokens count. */
export function checkApprover({ caller, delegated, console }: Session, clients: readonly string[]): void {
  if (!caller.scopes.includes("legate.confirm")) requireScopes(caller, ["legate.approve"]);
  if (delegated) throw refusal("A token with an act claim cannot decide an approval");
  if (caller.user !== undefined && !console && !clients.includes(caller.agent)) {
    throw refusal("A user's token decides an approval only from a client listed in approvals.clients");
  }
}

/** Refuses an approver who may not decide for this task's owner. */
export function checkApproverOf(approver: Principal, owner: Principal): void {
  const { agent, user } = approver.caller;
  // Names are compared whatever their issuer, and as agent and as user alike: in doubt, the answer is no.
  const calling = [owner.caller.agent, ...owner.caller.chain];
  if (calling.includes(agent) || (user !== undefined && calling.includes(user))) {
    throw refusal("The calling agent and the agents in its chain cannot decide their own approval");
  }
  const samePerson = user !== undefined && subjectOf(approver) === subjectOf(owner);
  const own = samePerson || (user ?? agent) === owner.caller.user;
  requireScopes(approver.caller, [own ? "legate.confirm" : "legate.approve"]);
  if (own && !samePerson) {
    throw refusal("Users confirm their own task with a token from its issuer, through a client in approvals.clients");
  }
}

const refusal = (message: string) => new A2AError("PERMISSION_DENIED", message);
