/** The body of a notification about an approval. */
import type { ApprovalEvent } from "../engine/ports.js";
import type { Approval } from "../store/approvals.js";

const HEADLINES: Record<ApprovalEvent | "expiring", string> = {
  opened: "Approval needed",
  expiring: "Approval about to expire",
  approved: "Approved",
  denied: "Denied",
};

export interface NotificationOptions {
  agent: string;
  /** The approval's page. Absent if the console is off. */
  url: string | undefined;
  withArgs: boolean;
}

export function notificationBody(
  event: keyof typeof HEADLINES,
  request: Approval,
  options: NotificationOptions,
): string {
  const { id, taskId, caller, skill, effect, approvers = 1, requestedAt, expiresAt } = request;
  const { agent, url, withArgs } = options;
  const args = withArgs ? request.args : undefined;
  const text = [
    `${HEADLINES[event]}: ${quote([agent, skill, effect].filter(Boolean).join(" / "))}`,
    `for ${quote(caller.user ?? caller.agent)}`,
    withArgs && `with ${quote(JSON.stringify(args))}`,
    approvers > 1 && `(${approvers} approvers)`,
    url ?? id,
  ];
  return JSON.stringify({
    text: text.filter(Boolean).join(" "),
    event: `approval.${event}`,
    url,
    agent,
    approval: {
      ...{ id, taskId, skill, effect, class: request.class, approvers, requestedAt, expiresAt, args },
      caller: { tenant: caller.tenant, agent: caller.agent, user: caller.user },
    },
  });
}

const MAX_QUOTED = 200;

/** What a chat may act on even in a code span: the span's end, Slack's links and mentions, a URL, and invisible characters. */
const UNSAFE = /[`<>&\p{C}\p{Zl}\p{Zp}]|(?<![\p{L}\p{N}])@|(?<=:)\/(?=\/)/gu;

const toCodePoint = (character: string) => `\\u{${character.codePointAt(0)?.toString(16)}}`;

/** Puts a caller's text in a code span, in which it cannot mention anyone, format the line or pose as the link. */
function quote(text: string): string {
  const shown = text.length > MAX_QUOTED ? `${text.slice(0, MAX_QUOTED)}…` : text;
  return `\`${shown.replace(UNSAFE, toCodePoint)}\``;
}
