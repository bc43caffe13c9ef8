/** A webhook's configuration: how it is validated, encrypted for storage, and returned without its secrets. */
import type { Secret } from "../keys/secret.js";
import { invalid } from "../protocol/errors.js";
import type { TaskPushNotificationConfig } from "../protocol/types.js";
import type { ProtocolVersion } from "../protocol/versions.js";
import type { Principal } from "../store/audit-record.js";
import type { WebhookRow } from "./webhook-rows.js";

export interface WebhookTarget extends Pick<TaskPushNotificationConfig, "url" | "token" | "authentication"> {
  id: string;
  /** The caller that registered the webhook. */
  by: Principal;
  /** The protocol version of that caller, which deliveries use. */
  version?: ProtocolVersion | undefined;
}

/** One notification for a receiver in `approvals.notify`. */
export interface NotificationTarget extends Pick<WebhookTarget, "id" | "url" | "token"> {
  plaintext: boolean;
  body: string;
  /** For a reminder: the approval that must still be pending, with its expiry. */
  whilePending?: { id: string; until: number };
}

const MAX_URL = 2048;
const MAX_SECRET = 4096;
/** RFC 9110: a token, and a field value in ASCII with no space at either end. */
const SCHEME = /^[\w!#$%&'*+.^`|~-]{1,64}$/;
const FIELD_VALUE = /^(?! )[ -~]*(?<! )$/;

/** Rejects values that cannot be sent over HTTP. `at` is the configuration's field path, with a trailing dot. */
export function checkFields({ url, token, authentication }: TaskPushNotificationConfig, at: string): void {
  if (url.length > MAX_URL) throw invalid(`${at}url`, `must be at most ${MAX_URL} characters`);
  if (authentication && !SCHEME.test(authentication.scheme)) {
    throw invalid(`${at}authentication.scheme`, "must be an HTTP authentication scheme, such as Bearer");
  }
  const secrets = { token, "authentication.credentials": authentication?.credentials };
  for (const [field, value = ""] of Object.entries(secrets)) {
    if (value.length <= MAX_SECRET && FIELD_VALUE.test(value)) continue;
    const rule = `at most ${MAX_SECRET} printable ASCII characters, with no space at either end`;
    throw invalid(at + field, `is sent in a header, so it must be ${rule}`);
  }
}

type WebhookKey = Pick<WebhookRow, "task_id" | "slot">;

const sealingContext = ({ task_id, slot }: WebhookKey) => `webhook ${task_id} ${slot}`;

export const sealTarget = (secret: Secret, key: WebhookKey, target: WebhookTarget | NotificationTarget): string =>
  secret.seal(JSON.stringify(target), sealingContext(key));

export const openTarget = <Target = WebhookTarget>(secret: Secret, row: WebhookRow): Target =>
  JSON.parse(secret.open(row.sealed, sealingContext(row)));

/** Omits the token and the credentials, which are write-only. */
export function toPublicConfig(taskId: string, { id, url, authentication }: WebhookTarget): TaskPushNotificationConfig {
  return { id, taskId, url, ...(authentication && { authentication: { scheme: authentication.scheme } }) };
}
