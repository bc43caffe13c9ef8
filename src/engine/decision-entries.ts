/** Copies people's audited decisions about a task into its log, so that its timeline can say who made each one. */
import { addPseudonym, newPseudonym } from "../audit/chain.js";
import type { Secret } from "../keys/secret.js";
import type { AuditRecord, Principal } from "../store/audit-record.js";
import type { TaskRecord } from "../store/task-record.js";
import { parseSlotName } from "./machine/slots.js";
import { andThen, type TaskUpdate } from "./machine/update.js";

const DECISIONS = /^(approval\.|task\.|a2a\.task\.cancel$)/;

const isDecision = (record: AuditRecord): record is AuditRecord & { by: Principal } =>
  record.by !== undefined && DECISIONS.test(record.action);

/** `before` is the task that the update was computed from. The log holds only a pseudonym, so that a name can be erased. */
export function withDecisionEntries(update: TaskUpdate, before: TaskRecord, secret: Secret): TaskUpdate {
  if (!update.audit?.some(isDecision)) return update;
  const logged = update.audit
    .filter(isDecision)
    .map(({ action, by: { caller, issuer, owner }, detail }): TaskUpdate => {
      const { tenant, agent, user, chain } = caller;
      const by = newPseudonym();
      const wait = before.waits?.find((wait) => wait.kind === "approval" && wait.id === detail?.approval);
      const effect = wait && parseSlotName(wait.slot, "approval");
      return {
        task: before,
        entries: [{ decision: { action, by, effect, edited: detail?.edited ? true : undefined } }],
        changes: [addPseudonym(secret, by, { owner, tenant, issuer, agent, user, chain })],
      };
    });
  return [...logged, update].reduce(andThen);
}
