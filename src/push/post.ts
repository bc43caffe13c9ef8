import type { Reply } from "../egress/index.js";
import type { PushContext } from "./context.js";
import { signPost } from "./sign.js";
import type { Target } from "./target.js";

/** Sends one signed request to a receiver, with its configuration's credentials. It adds them to `headers`. */
export function post(
  { egress, settings, signingKey, publicUrl }: PushContext,
  { url, token, authentication }: Target,
  headers: Record<string, string>,
  body: string,
): Promise<Reply> {
  if (authentication?.credentials) headers.authorization = `${authentication.scheme} ${authentication.credentials}`;
  if (token) {
    // The official SDKs disagree on the name.
    headers["a2a-notification-token"] = token;
    headers["x-a2a-notification-token"] = token;
  }
  headers["signature-agent"] = JSON.stringify(publicUrl());
  signPost(new URL(url), headers, body, signingKey());
  return egress.request(url, { method: "POST", headers, body, timeout: settings.timeout });
}
