/** The votes on a pending approval, and the arguments that they were cast for. */
import { skillForTask } from "../../agent/versions.js";
import { type Voter, whyNotAnotherPerson } from "../../gate/approvers.js";
import type { People } from "../../gate/people.js";
import { policyDenied } from "../../gate/refusals.js";
import type { Session } from "../../gate/session.js";
import { A2AError, invalid } from "../../protocol/errors.js";
import type { JsonObject } from "../../protocol/types.js";
import type { StoredApproval } from "../../store/pending-approvals.js";
import type { EngineContext } from "../context.js";
import { canonicalJson, findEditProblem, toEdit, withEdit } from "../values/edits.js";

export interface Vote extends Voter {
  /** Begins with the time, which an erasure compares with its own. */
  id: string;
  at: string;
  agent: string;
  user?: string | undefined;
}

export interface Ballot {
  /** How many people must approve these arguments. */
  approvers: number;
  /** Absent while the votes are for the handler's own arguments. */
  edit?: JsonObject | undefined;
  votes: Vote[];
}

export const readBallot = ({ ballot, request }: StoredApproval): Ballot =>
  ballot ? JSON.parse(ballot) : { approvers: request.approvers ?? 1, votes: [] };

/** Returns why this voter's approval would not count as that of one more person, if it would not. */
export const whyVoteIsRefused = ({ votes }: Ballot, voter: Voter, people: People): string | undefined =>
  votes.map((earlier) => whyNotAnotherPerson(voter, earlier, people)).find(Boolean);

/** Returns the ballot for the arguments that a vote names. Other arguments than the current ones start a new ballot. */
export async function ballotFor(
  engine: EngineContext,
  approver: Session,
  stored: StoredApproval,
  args: JsonObject | undefined,
): Promise<{ ballot: Ballot; edited?: string }> {
  const { request, task } = stored;
  const current = readBallot(stored);
  if (!args && current.edit) throw editedMeanwhile();
  if (!args) return { ballot: current };
  const { editable } = request;
  if (!editable)
    throw invalid("args", "cannot be given, because this request is not editable. Approve or deny it as it is");
  const edit = toEdit(request.args, args);
  if (canonicalJson(edit) === canonicalJson(current.edit)) return { ballot: current };

  if (!approver.caller.scopes.includes("legate.approve"))
    throw invalid("args", "can be edited only with the scope legate.approve");
  const problem = edit && (await findEditProblem({ args: request.args, editable }, edit));
  if (problem) throw invalidEdit(problem);
  const verdict = await engine.gate.evaluate({
    principal: task.principal,
    action: "legate.effect",
    skill: skillForTask(engine.agent, task),
    effect: request.class,
    call: request.effect,
    args: withEdit(request.args, edit),
    acts: true,
    task: task.id,
  });
  if (verdict.denied)
    throw verdict.unavailable ? new A2AError("UNAVAILABLE", verdict.denied) : policyDenied(verdict.denied);
  const edited = Object.keys({ ...current.edit, ...edit }).join(" ");
  return { ballot: { approvers: verdict.approvers ?? 1, edit, votes: [] }, edited };
}

export const invalidEdit = (problem: string) => new A2AError("INVALID_PARAMS", problem, { field: "args" });

const editedMeanwhile = () =>
  new A2AError(
    "CONFLICT",
    "An approver has edited the arguments. Read the request again, and send its edit as args to agree",
  );
