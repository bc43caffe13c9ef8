import type { Reply } from "../egress/index.js";
import { signRequest } from "../keys/request-signature.js";
import type { PushContext } from "./context.js";
import type { Target } from "./target.js";

/** Sends one signed request to a receiver, with its configuration's credentials. It adds them to `headers`. */
export async function post(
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
  const options = { agent: publicUrl(), cover: Object.keys(headers) };
  Object.assign(headers, await signRequest({ method: "POST", url, headers, body }, signingKey(), options));
  return egress.request(url, { method: "POST", headers, body, timeout: settings.timeout });
}
