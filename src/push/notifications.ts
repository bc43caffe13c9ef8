/**
 * Notifications about approvals (`approvals.notify`). Each is a row of `webhooks` that holds one body, and is deleted once
 * it is delivered. It is stored with the change that it reports, and is retried, signed and dead-lettered like any webhook.
 */
import type { HostContext } from "../deployment/host-context.js";
import type { NotifyApprovers } from "../engine/ports.js";
import { newId } from "../store/ids.js";
import type { TaskRecord } from "../store/task-record.js";
import type { PushContext } from "./context.js";
import { notificationBody } from "./notification-body.js";
import { signedRequest } from "./post.js";
import { type NotificationTarget, sealTarget } from "./target.js";
import { addWebhook, NOTIFICATION_SLOT, type WebhookRow } from "./webhook-rows.js";

/** The reminder is due when this share of a request's time is left. */
const REMINDER_SHARE = 0.1;

/** Returns undefined if nobody is to be notified. Throws if a URL is not allowed. */
export function createApprovalNotifier({ agent, deployment, addresses }: HostContext): NotifyApprovers | undefined {
  const { config, egress, secret } = deployment;
  const receivers = config.approvals.notify;
  if (receivers.length === 0) return undefined;
  for (const { url, plaintext } of receivers) egress.configured(url, { plaintext });
  const hash = secret.hasher("push");

  function addRow({ id: task_id, principal }: TaskRecord, target: NotificationTarget, due_at: number) {
    const serial = newId();
    const key = { task_id, slot: NOTIFICATION_SLOT + serial };
    return addWebhook({
      ...{ ...key, serial, version: 1, node: "", due_at, delivered: 0, position: 0, opening: 1 },
      ...{ failures: 0, failing_since: null, problem: null, dead_at: null },
      ...{ agent: agent.name, tenant: principal.caller.tenant, owner: principal.owner },
      destination: hash(new URL(target.url).origin),
      sealed: sealTarget(secret, key, target),
    });
  }

  return (event, task, request, now) => {
    const page = config.console.enabled ? `${addresses.publicUrl}/console/#/approvals/${request.id}` : undefined;
    const until = Date.parse(request.expiresAt);
    return receivers.flatMap(({ url, token, plaintext, tenant, args }) => {
      if (tenant !== undefined && tenant !== request.caller.tenant) return [];
      const target = { id: "approvals.notify", url, token, plaintext };
      const options = { agent: agent.name, url: page, withArgs: args };
      const report = addRow(task, { ...target, body: notificationBody(event, request, options) }, 0);
      if (event !== "opened") return [report];
      const reminder = {
        ...target,
        body: notificationBody("expiring", request, options),
        whilePending: { id: request.id, until },
      };
      return [report, addRow(task, reminder, Math.round(Date.now() + (until - now) * (1 - REMINDER_SHARE)))];
    });
  };
}

/** Whether this is the reminder of a request that is no longer pending. */
export function isObsolete({ whilePending }: NotificationTarget, task: TaskRecord | undefined): boolean {
  if (!whilePending) return false;
  const { id, until } = whilePending;
  return !task?.waits?.some((wait) => wait.kind === "approval" && wait.id === id && wait.until === until);
}

/** The operator named the URL, so it may be a private address. */
export function postNotification(context: PushContext, { serial }: WebhookRow, target: NotificationTarget) {
  const egress = context.egress.configured(target.url, { plaintext: target.plaintext });
  const headers = { "content-type": "application/json", "legate-delivery": `${serial}.1` };
  return egress.request(target.url, signedRequest(context, target, headers, target.body));
}
