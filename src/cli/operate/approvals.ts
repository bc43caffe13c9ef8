/** `legate approvals`. It calls the API of a running server. */
import { actionRequest } from "../../admin/actions.js";
import type { Approval } from "../../store/approvals.js";
import { formatFields } from "../output/layout.js";
import { note, printJsonLines, printLines, report } from "../output/print.js";
import { escapeLine, paint } from "../output/text.js";
import { readPages, type ServerOptions, withServer } from "./server.js";

interface ApprovalFlags extends ServerOptions {
  reason?: string;
}

export function list(options: ApprovalFlags): Promise<void> {
  return withServer(options, async (call) => {
    const approvals: Approval[] = [];
    for await (const page of readPages<{ approvals: Approval[] }>(call, "/approvals"))
      approvals.push(...page.approvals);
    if (options.json) await printJsonLines(approvals);
    else if (approvals.length === 0) note("No approval is pending.");
    else await printLines(approvals.flatMap(describe).slice(1));
  });
}

/** Prints fields rather than a table, which would truncate the arguments that are being approved. */
function describe({ id, taskId, caller, skill, effect, args, message, expiresAt, ...rest }: Approval): string[] {
  const shown = {
    task: taskId,
    skill: `${skill} (${rest.class})`,
    effect: effect ?? "(the whole skill)",
    tenant: caller.tenant,
    caller: [caller.agent, ...caller.chain].join(" <- "),
    user: caller.user ?? "(none)",
    expires: expiresAt,
    args: asJson(args),
    message: message && asJson(message),
  };
  return ["", paint("bold", escapeLine(id)), ...formatFields(shown, "  ")];
}

/** Makes `formatFields` print a value as JSON, so that "1" and 1 look different. */
const asJson = (value: unknown) => ({ toJSON: () => value ?? null });

export function decide(id: string, decision: "approve" | "deny", options: ApprovalFlags): Promise<void> {
  return withServer(options, async (call) => {
    const request = actionRequest(`approval.${decision}`, id);
    const { taskId } = await call<{ taskId: string }>(...request, { reason: options.reason });
    const sentence = `${decision === "approve" ? "Approved" : "Denied"} ${id} of task ${taskId}.`;
    await report(options, { id, taskId, decision }, escapeLine(sentence));
  });
}
