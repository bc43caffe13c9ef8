import { EgressError, type Reply, type RequestOptions } from "../egress/index.js";
import type { PushContext } from "./context.js";
import { signPost } from "./sign.js";
import type { WebhookTarget } from "./target.js";

/** A response is read up to this size, so that its connection can be reused. */
const MAX_RESPONSE_BYTES = 64 * 1024;

/** Sends one signed request to a receiver that a caller named. */
export async function post(
  context: PushContext,
  target: WebhookTarget,
  headers: Record<string, string>,
  body: string,
): Promise<Reply> {
  const request = signedRequest(context, target, headers, body);
  request.maxBytes = Number.POSITIVE_INFINITY;
  const reply = await context.egress.stream(target.url, request);
  return { status: reply.status, headers: reply.headers, body: await readBodyStart(reply.body) };
}

/** Adds the webhook's credentials and the signature to `headers`. */
export function signedRequest(
  { settings, signingKey, publicUrl }: PushContext,
  { url, token, authentication }: Pick<WebhookTarget, "url" | "token" | "authentication">,
  headers: Record<string, string>,
  body: string,
): RequestOptions {
  if (authentication?.credentials) headers.authorization = `${authentication.scheme} ${authentication.credentials}`;
  if (token) {
    // The official SDKs disagree on the name.
    headers["a2a-notification-token"] = token;
    headers["x-a2a-notification-token"] = token;
  }
  headers["signature-agent"] = JSON.stringify(publicUrl());
  signPost(new URL(url), headers, body, signingKey());
  return { method: "POST", headers, body, timeout: settings.timeout };
}

/** Reads the start of a body and ignores read errors, since only the status acknowledges a delivery (A2A 4.3.3). */
async function readBodyStart(body: AsyncIterable<Uint8Array>): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of body) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_RESPONSE_BYTES) break;
    }
  } catch (error) {
    if (!(error instanceof EgressError)) throw error;
  }
  return Buffer.concat(chunks);
}
