/** Lists what an accepted credential may and may not do, with the reason for each refusal. */
import { hasPermission } from "../../admin/operator.js";
import { Access, type AccessOptions } from "../../gate/access.js";
import { checkApprover } from "../../gate/approvers.js";
import { unauthenticated } from "../../gate/identity/refusal.js";
import { People } from "../../gate/people.js";
import type { Restrictions } from "../../gate/restrictions.js";
import { Judge } from "../../gate/rules/judge.js";
import { NO_RISK } from "../../gate/rules/rulebook.js";
import type { Session } from "../../gate/session.js";
import type { Court } from "../policy/trial.js";

interface Permission {
  action: string;
  allowed: boolean;
  reason?: string | undefined;
}

export const listPermissions = (session: Session, court: Court, restrictions: Restrictions): Permission[] => [
  ...skillPermissions(session, court, restrictions),
  ...operatorPermissions(session, court),
];

function byScopes(action: string, { caller }: Session, scopes: readonly string[]): Permission {
  const missing = scopes.filter((scope) => !caller.scopes.includes(scope));
  return missing.length === 0
    ? { action, allowed: true }
    : { action, allowed: false, reason: `lacks ${missing.join(", ")}` };
}

function skillPermissions(session: Session, { agent, rulebook }: Court, restrictions: Restrictions): Permission[] {
  if (!agent) return [];
  const judge = new Judge({ rulebook, riskOf: () => NO_RISK, decided() {} });
  const signInFirst = () => unauthenticated("This needs a credential");
  const isValid = async () => true;
  const access = new Access<AccessOptions>({ agent, judge, restrictions, people: new People(), isValid, signInFirst });
  const usable = access.usableBy(session);
  return Object.values(agent.skills).map((skill) => {
    const permission = byScopes(`use the skill ${skill.id}`, session, skill.scopes);
    if (usable.includes(skill) || !permission.allowed) return permission;
    return { ...permission, allowed: false, reason: access.stopped(session, skill.id) ?? "a policy rule denies it" };
  });
}

function operatorPermissions(session: Session, { config }: Court): Permission[] {
  function deciding(action: string, scope: string): Permission {
    const permission = byScopes(action, session, [scope]);
    try {
      if (permission.allowed) checkApprover(session, config.approvals.clients);
      return permission;
    } catch (error) {
      return { action, allowed: false, reason: (error as Error).message };
    }
  }
  return [
    byScopes("cancel its tasks that have effects", session, ["legate.cancel"]),
    deciding("approve others' tasks", "legate.approve"),
    ...(session.caller.user === undefined ? [] : [deciding("confirm its user's tasks", "legate.confirm")]),
    byScopes("view the tenant's tasks", session, hasPermission(session.caller, "view") ? [] : ["legate.view"]),
    byScopes("administer the tenant", session, ["legate.admin"]),
  ];
}
