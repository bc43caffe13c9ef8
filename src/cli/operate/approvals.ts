/** `legate approvals`. It calls the API of a running server. */
import { actionRequest } from "../../admin/actions.js";
import type { VoteResult } from "../../engine/decisions/approvals.js";
import type { ApprovalView } from "../../engine/decisions/pending-approvals.js";
import { jsonOption } from "../options.js";
import { formatFields } from "../output/layout.js";
import { note, printJsonLines, printLines, report } from "../output/print.js";
import { escapeLine, paint } from "../output/text.js";
import { readPages, type ServerOptions, withServer } from "./server.js";

interface ApprovalFlags extends ServerOptions {
  reason?: string;
  args?: string;
  seen?: number;
}

export function list(options: ApprovalFlags): Promise<void> {
  return withServer(options, async (call) => {
    const approvals: ApprovalView[] = [];
    for await (const page of readPages<{ approvals: ApprovalView[] }>(call, "/approvals"))
      approvals.push(...page.approvals);
    if (options.json) await printJsonLines(approvals);
    else if (approvals.length === 0) note("No approval is pending.");
    else await printLines(approvals.flatMap(describe).slice(1));
  });
}

export function show(id: string, options: ApprovalFlags): Promise<void> {
  return withServer(options, async (call) => {
    const approval = await call<ApprovalView>("GET", `/approvals/${encodeURIComponent(id)}`);
    await (options.json ? printJsonLines([approval]) : printLines(describe(approval).slice(1)));
  });
}

/** Prints fields rather than a table, which would truncate the arguments that are being approved. */
function describe(approval: ApprovalView): string[] {
  const { id, taskId, caller, skill, effect, args, message, expiresAt, approvers, votes, edit, editable, since } =
    approval;
  const voters = votes.map(({ user, agent }) => user ?? agent).join(", ");
  const unlessEmpty = (list: unknown[]) => (list.length > 0 ? asJson(list) : undefined);
  const shown = {
    task: taskId,
    skill: `${skill} (${approval.class})`,
    effect: effect ?? "(the whole skill)",
    tenant: caller.tenant,
    caller: [caller.agent, ...caller.chain].join(" <- "),
    user: caller.user ?? "(none)",
    expires: expiresAt,
    args: asJson(args),
    edit: edit && asJson(edit),
    editable: editable && Object.keys(Object(editable.properties)).join(", "),
    message: message && asJson(message),
    votes: approvers > 1 ? `${votes.length} of ${approvers}${voters && `: ${voters}`}` : undefined,
    "said since": unlessEmpty(since.messages.map(({ parts }) => parts.map((part) => part.text ?? part))),
    "done since": unlessEmpty(since.effects.map(({ name, status }) => `${name}: ${status}`)),
    reopened: approval.problem,
    note: approval.cannotDecide ?? approval.cannotVote,
  };
  return ["", paint("bold", escapeLine(id)), ...formatFields(shown, "  ")];
}

/** Makes `formatFields` print a value as JSON, so that "1" and 1 look different. */
const asJson = (value: unknown) => ({ toJSON: () => value ?? null });

export function approve(id: string, options: ApprovalFlags): Promise<void> {
  return withServer(options, async (call) => {
    const args = options.args === undefined ? undefined : await jsonOption("--args", options.args);
    // A message that the approver has not seen stops the vote, so a script cannot approve past one.
    const body = { args, seen: options.seen ?? 0 };
    const result = await call<VoteResult>(...actionRequest("approval.approve", id), body);
    const { taskId, votes, approvers } = result;
    const isGranted = votes >= approvers;
    const sentence = isGranted
      ? `Approved ${id} of task ${taskId}.`
      : `Your vote on ${id} of task ${taskId} is counted: ${votes} of ${approvers}. The task still waits.`;
    await report(options, { id, ...result, decision: isGranted ? "approve" : "vote" }, escapeLine(sentence));
  });
}

export function deny(id: string, options: ApprovalFlags): Promise<void> {
  return withServer(options, async (call) => {
    const { taskId } = await call<{ taskId: string }>(...actionRequest("approval.deny", id), {
      reason: options.reason,
    });
    await report(options, { id, taskId, decision: "deny" }, escapeLine(`Denied ${id} of task ${taskId}.`));
  });
}
