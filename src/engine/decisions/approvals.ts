/** Decides approvals. A request is granted once enough different people have approved the same arguments. */
import { skillForTask } from "../../agent/versions.js";
import { checkApprover, checkApproverForOwner, toVoter } from "../../gate/approvers.js";
import type { Session } from "../../gate/session.js";
import { A2AError } from "../../protocol/errors.js";
import type { Json, JsonObject } from "../../protocol/types.js";
import { dropApproval, replaceBallot } from "../../store/approvals.js";
import { newId } from "../../store/ids.js";
import { readApproval, type StoredApproval, withActivity } from "../../store/pending-approvals.js";
import type { TaskRecord } from "../../store/task-record.js";
import type { EngineContext } from "../context.js";
import { WriteConflict } from "../ledger.js";
import { applyDenial } from "../machine/denial.js";
import { deliver } from "../machine/inputs.js";
import { andThen, isoTime, type TaskUpdate } from "../machine/update.js";
import { withEdit } from "../values/edits.js";
import { withStoredInput } from "../values/validated.js";
import { waitFor } from "../watch/wait-for.js";
import { ballotFor, invalidEdit, whyVoteIsRefused } from "./ballot.js";
import { notPending } from "./pending-approvals.js";

export interface ApprovalVote {
  id: string;
  /** The arguments that the approver agrees to, laid over the handler's. Without it, they are the handler's own. */
  args?: JsonObject | undefined;
  /** How many of `since.messages` the approver has seen. The vote is refused if there are more. */
  seen?: number | undefined;
}

export interface VoteResult {
  taskId: string;
  /** The request is granted when `votes` reaches `approvers`. */
  votes: number;
  approvers: number;
}

/** Adds a vote. Once the request has been decided, a vote gets NOT_FOUND. */
export async function approve(engine: EngineContext, approver: Session, vote: ApprovalVote): Promise<VoteResult> {
  for (;;) {
    try {
      return await addVote(engine, approver, vote);
    } catch (error) {
      // Another vote was stored first, so this one is judged again.
      if (!(error instanceof WriteConflict)) throw error;
    }
  }
}

/** One denial is final, whatever votes there are. `reason` is shown to the caller. */
export async function deny(
  engine: EngineContext,
  approver: Session,
  { id, reason }: { id: string; reason?: string | undefined },
): Promise<{ taskId: string }> {
  const { request, task: known } = await readForDecision(engine, approver, id);
  await engine.runner.advance(known, (task, now) => {
    const wait = requireWait(task, now, id);
    const audit = [{ action: "approval.deny", by: approver, task: task.id, detail: { approval: id } }];
    const changes = engine.notifyApprovers?.("denied", task, request, now);
    return andThen({ task, audit, changes }, applyDenial(task, now, wait, reason));
  });
  return { taskId: known.id };
}

async function readForDecision(engine: EngineContext, approver: Session, id: string): Promise<StoredApproval> {
  checkApprover(approver, engine.settings.approvals.clients);
  const filter = { tenant: approver.caller.tenant, agent: engine.agent.name };
  const stored = await readApproval(engine.store.database, filter, id);
  if (!stored) throw notPending();
  checkApproverForOwner(approver, stored.task.principal, engine.gate.people);
  return stored;
}

function requireWait({ waits }: TaskRecord, now: number, id: string) {
  const wait = waits?.find((wait) => wait.kind === "approval" && wait.id === id && wait.until > now);
  if (!wait) throw notPending();
  return wait;
}

/** Rejects with `WriteConflict` if the ballot has changed since it was read. */
async function addVote(engine: EngineContext, approver: Session, { id, args, seen }: ApprovalVote) {
  const stored = await readForDecision(engine, approver, id);
  const { request, task: known } = stored;
  // Only a task with a follow-up message needs its log read, which grows with each of its effects.
  const [shown] = seen !== undefined && known.messages > 1 ? await withActivity(engine.store.database, [stored]) : [];
  const sent = shown?.since.messages.length ?? 0;
  const { ballot, edited } = await ballotFor(engine, approver, stored, args);
  const voter = toVoter(approver);
  const refusal = whyVoteIsRefused(ballot, voter, engine.gate.people);
  if (refusal) throw new A2AError("CONFLICT", refusal);

  const { agent, user } = approver.caller;
  const { approvers, edit } = ballot;
  const votes = [...ballot.votes, { ...voter, id: newId(), at: isoTime(engine.clock.now()), agent, user }];
  const isGranted = votes.length >= approvers;
  const commit = await engine.runner.advance(known, (task, now) => {
    const { slot } = requireWait(task, now, id);
    if (seen !== undefined && (sent > seen || task.messages > known.messages)) throw unseenMessages();
    const action = isGranted ? "approval.approve" : "approval.vote";
    const audit = [{ action, by: approver, task: task.id, detail: { approval: id, edited } }];
    const voted = { task, audit, changes: [replaceBallot(id, stored.ballot, JSON.stringify({ ...ballot, votes }))] };
    if (!isGranted) return voted;
    const approved = { ...request, approvers, args: withEdit(request.args, edit) };
    voted.changes.push(dropApproval(id), ...(engine.notifyApprovers?.("approved", task, approved, now) ?? []));
    const kept = andThen(voted, keepShownInput(engine, task, stored));
    return andThen(kept, deliver(kept.task, now, slot, edit || approvers > 1 ? { id, approvers, edit } : id));
  });
  if (isGranted && edit) await confirmEdit(engine, commit.task, id);
  return { taskId: known.id, votes: votes.length, approvers };
}

/** Format 9 did not store a task's validated input, so it is taken from the arguments that the approver saw. */
function keepShownInput(
  { agent }: EngineContext,
  task: TaskRecord,
  { request }: StoredApproval,
): TaskUpdate | undefined {
  const lacksInput = request.message && !task.input && skillForTask(agent, task)?.input;
  return lacksInput ? withStoredInput(task, { json: request.args as Json }) : undefined;
}

/** How long a vote waits to learn whether its edit passed the handler's own schema. */
const VALIDATION_WAIT_MS = 1000;

/** The handler's schema can have rules that JSON Schema cannot state. If the edit breaks one, the run reopens the request. */
async function confirmEdit({ agent, store, watchers }: EngineContext, woken: TaskRecord, id: string): Promise<void> {
  const hasMovedOn = (task: TaskRecord) =>
    task.journaled !== woken.journaled || task.outcome !== undefined || !(task.node || task.dueAt === woken.dueAt);
  await waitFor(watchers, woken, { until: hasMovedOn, timeoutMs: VALIDATION_WAIT_MS }).catch(() => {});
  const reopened = await readApproval(store.database, { tenant: woken.principal.caller.tenant, agent: agent.name }, id);
  if (reopened?.request.problem) throw invalidEdit(reopened.request.problem);
}

const unseenMessages = () =>
  new A2AError(
    "CONFLICT",
    "The task's owner has sent messages since the request opened. Read them, and give their number as seen (--seen)",
  );
