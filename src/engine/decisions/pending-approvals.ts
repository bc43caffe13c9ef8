/** Shows pending approvals to an approver. */
import { checkApprover, checkApproverForOwner, toVoter } from "../../gate/approvers.js";
import type { Session } from "../../gate/session.js";
import { A2AError, invalid } from "../../protocol/errors.js";
import type { JsonObject } from "../../protocol/types.js";
import { type Approval, userKey } from "../../store/approvals.js";
import {
  type ApprovalFilter,
  type ApprovalWithActivity,
  readApproval,
  readApprovalPage,
  type TaskActivity,
  withActivity,
} from "../../store/pending-approvals.js";
import type { EngineContext } from "../context.js";
import { withEdit } from "../values/edits.js";
import { readBallot, whyVoteIsRefused } from "./ballot.js";

/** A request as it stands now. `args` includes any edit. */
export interface PendingApproval extends Approval {
  approvers: number;
  /** Those who have approved these `args`. */
  votes: { agent: string; user?: string | undefined; at: string }[];
  /** The fields that an approver has changed. To approve the changed arguments, send this as `args`. */
  edit?: JsonObject | undefined;
  /** The handler's own arguments, if there is an `edit`. */
  originalArgs?: unknown;
  since: TaskActivity;
}

/** A request, with what one approver may do about it. */
export interface ApprovalView extends PendingApproval {
  /** Why this approver can neither approve nor deny it. */
  cannotDecide?: string | undefined;
  /** Why this approver cannot add a vote for these `args`. */
  cannotVote?: string | undefined;
}

const PAGE_SIZE = 100;

/** Lists the pending approvals that an approver may see, soonest expiry first. */
export async function listPendingApprovals(engine: EngineContext, approver: Session, pageToken = "") {
  const { clock, store } = engine;
  const filter = visibleTo(engine, approver);
  if (!/^(\d{1,15}\.[\w-]+)?$/.test(pageToken))
    throw invalid("pageToken", "is not valid. Use nextPageToken from the previous page");
  if (!filter) return { approvals: [], nextPageToken: "" };

  const [time, id = ""] = pageToken.split(".");
  const after = Number(time) > clock.now() ? { expiresAt: Number(time), id } : { expiresAt: clock.now(), id: "~" };
  const page = await readApprovalPage(store.database, filter, { after, limit: PAGE_SIZE });
  const approvals = page.approvals.map((stored) => toView(engine, approver, stored));
  const last = page.more ? approvals.at(-1) : undefined;
  return { approvals, nextPageToken: last ? `${Date.parse(last.expiresAt)}.${last.id}` : "" };
}

export async function getPendingApproval(engine: EngineContext, approver: Session, id: string): Promise<ApprovalView> {
  const filter = visibleTo(engine, approver);
  const { database } = engine.store;
  const found = filter && (await readApproval(database, filter, id));
  const [stored] = found ? await withActivity(database, [found]) : [];
  if (!stored || Date.parse(stored.request.expiresAt) <= engine.clock.now()) throw notPending();
  return toView(engine, approver, stored);
}

export const notPending = () =>
  new A2AError("NOT_FOUND", "No such approval is pending. It may have been decided, or have expired");

/** `legate.approve` sees the tenant's approvals, and `legate.confirm` only those of the user's own tasks. */
function visibleTo({ agent, gate, settings }: EngineContext, approver: Session): ApprovalFilter | undefined {
  checkApprover(approver, settings.approvals.clients);
  const { tenant, scopes, user } = approver.caller;
  if (scopes.includes("legate.approve")) return { tenant, agent: agent.name };
  if (user === undefined) return undefined;
  const subjects = gate.people.issuersSharingIds(approver.issuer).map((issuer) => userKey({ ...approver, issuer }));
  return { tenant, agent: agent.name, subjects };
}

export function toPendingApproval(stored: ApprovalWithActivity): PendingApproval {
  const { request, since } = stored;
  const { approvers, edit, votes } = readBallot(stored);
  return {
    ...request,
    ...(edit && { args: withEdit(request.args, edit), edit, originalArgs: request.args }),
    approvers,
    votes: votes.map(({ agent, user, at }) => ({ agent, user, at })),
    since,
  };
}

function toView({ gate }: EngineContext, approver: Session, stored: ApprovalWithActivity): ApprovalView {
  const approval = toPendingApproval(stored);
  try {
    checkApproverForOwner(approver, stored.task.principal, gate.people);
  } catch (error) {
    if (!(error instanceof A2AError)) throw error;
    return { ...approval, cannotDecide: error.message };
  }
  return { ...approval, cannotVote: whyVoteIsRefused(readBallot(stored), toVoter(approver), gate.people) };
}
