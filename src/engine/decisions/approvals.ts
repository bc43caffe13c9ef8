import { skillForTask } from "../../agent/versions.js";
import { checkApprover, checkApproverForOwner } from "../../gate/approvers.js";
import type { Session } from "../../gate/session.js";
import { A2AError, invalid } from "../../protocol/errors.js";
import type { Json } from "../../protocol/types.js";
import { dropApproval, findApproval, readApproval, readApprovalPage, userKey } from "../../store/approvals.js";
import type { EngineContext } from "../context.js";
import { stop } from "../machine/ending.js";
import { deliver } from "../machine/inputs.js";
import { andThen } from "../machine/update.js";
import { withStoredInput } from "../values/validated.js";

const PAGE_SIZE = 100;

/** Lists the tenant's pending approvals, soonest expiry first. With only `legate.confirm`, lists the approver's own. */
export async function listPendingApprovals(engine: EngineContext, approver: Session, pageToken = "") {
  const { agent, clock, gate, settings, store } = engine;
  checkApprover(approver, settings.approvals.clients);
  const { tenant, scopes, user } = approver.caller;
  const all = scopes.includes("legate.approve");
  if (!/^(\d{1,15}\.[\w-]+)?$/.test(pageToken))
    throw invalid("pageToken", "is not valid. Use nextPageToken from the previous page");
  if (!all && user === undefined) return { approvals: [], nextPageToken: "" };

  const [time, id = ""] = pageToken.split(".");
  const after = Number(time) > clock.now() ? { expiresAt: Number(time), id } : { expiresAt: clock.now(), id: "~" };
  const issuers = gate.people.issuersSharingIds(approver.issuer);
  const subjects = all ? undefined : issuers.map((issuer) => userKey({ ...approver, issuer }));
  const query = { tenant, agent: agent.name, subjects, after, limit: PAGE_SIZE };
  const { approvals, more } = await readApprovalPage(store.database, query);
  const last = more ? approvals.at(-1) : undefined;
  return { approvals, nextPageToken: last ? `${Date.parse(last.expiresAt)}.${last.id}` : "" };
}

export interface ApprovalDecision {
  id: string;
  approved: boolean;
  /** Shown to the caller, with a denial. */
  reason?: string | undefined;
}

/** Approves or denies. Of concurrent decisions, one wins and the others get NOT_FOUND. */
export async function decide(engine: EngineContext, approver: Session, { id, approved, reason }: ApprovalDecision) {
  const { agent, runner, settings, store } = engine;
  checkApprover(approver, settings.approvals.clients);
  const taskId = await findApproval(store.database, approver.caller.tenant, id);
  const known = taskId === undefined ? undefined : await store.log.record(taskId);
  if (known?.agent !== agent.name) throw notPending();
  checkApproverForOwner(approver, known.principal, engine.gate.people);

  // Format 9 did not store a task's validated input, so it is taken from the arguments that the approver saw.
  const lacksInput = approved && !known.input && skillForTask(agent, known)?.input;
  const shown = lacksInput ? await readApproval(store.database, id) : undefined;

  await runner.advance(known, (stored, now) => {
    const kept =
      shown?.message && !stored.input ? withStoredInput(stored, { json: shown.args as Json }) : { task: stored };
    const { task } = kept;
    const wait = task.waits?.find((wait) => wait.kind === "approval" && wait.id === id && wait.until > now);
    if (!wait) throw notPending();
    const action = approved ? "approval.approve" : "approval.deny";
    const audit = [{ action, by: approver, task: task.id, detail: { approval: id } }];
    if (approved)
      return andThen(andThen(kept, { task, audit, changes: [dropApproval(id)] }), deliver(task, now, wait.slot, id));
    const text = reason ? `The approval was denied: ${reason}` : "The approval was denied";
    return andThen({ task, audit }, stop(task, now, { as: "rejected", text }));
  });
  return { taskId: known.id };
}

const notPending = () =>
  new A2AError("NOT_FOUND", "No such approval is pending. It may have been decided, or have expired");
