/** Lists what an accepted credential may and may not do, with the reason for each refusal. */
import { hasPermission } from "../../admin/operator.js";
import { AccessChecks } from "../../gate/access.js";
import { checkApprover } from "../../gate/approvers.js";
import { unauthenticated } from "../../gate/identity/errors.js";
import { People } from "../../gate/people.js";
import type { Restrictions } from "../../gate/restrictions.js";
import { PolicyEvaluator } from "../../gate/rules/evaluator.js";
import { NO_RISK } from "../../gate/rules/rule-set.js";
import type { Session } from "../../gate/session.js";
import type { PolicySetup } from "../policy/simulate.js";

interface PermissionRow {
  action: string;
  allowed: boolean;
  reason?: string | undefined;
}

export const listPermissions = (session: Session, setup: PolicySetup, restrictions: Restrictions): PermissionRow[] => [
  ...skillPermissions(session, setup, restrictions),
  ...operatorPermissions(session, setup),
];

function byScopes(action: string, { caller }: Session, scopes: readonly string[]): PermissionRow {
  const missing = scopes.filter((scope) => !caller.scopes.includes(scope));
  return missing.length === 0
    ? { action, allowed: true }
    : { action, allowed: false, reason: `lacks ${missing.join(", ")}` };
}

function skillPermissions(
  session: Session,
  { agent, ruleSet }: PolicySetup,
  restrictions: Restrictions,
): PermissionRow[] {
  if (!agent) return [];
  const evaluator = new PolicyEvaluator({ ruleSet, getRisk: () => NO_RISK, onDecision() {} });
  const credentialRequired = () => unauthenticated("This needs a credential");
  const people = new People();
  const isValid = async () => true;
  const access = new AccessChecks({ agent, evaluator, restrictions, people, isValid, credentialRequired });
  const usable = access.usableSkills(session);
  return Object.values(agent.skills).map((skill) => {
    const permission = byScopes(`use the skill ${skill.id}`, session, skill.scopes);
    if (usable.includes(skill) || !permission.allowed) return permission;
    return { ...permission, allowed: false, reason: access.stopReason(session, skill.id) ?? "a policy rule denies it" };
  });
}

function operatorPermissions(session: Session, { config }: PolicySetup): PermissionRow[] {
  function approvalPermission(action: string, scope: string): PermissionRow {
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
    approvalPermission("approve others' tasks", "legate.approve"),
    ...(session.caller.user === undefined ? [] : [approvalPermission("confirm its user's tasks", "legate.confirm")]),
    byScopes("view the tenant's tasks", session, hasPermission(session.caller, "view") ? [] : ["legate.view"]),
    byScopes("administer the tenant", session, ["legate.admin"]),
  ];
}
