/** Names a request of `task.fetch`, so that a replay finds its response without the request being stored. */
import { createHash } from "node:crypto";

/** Reads the request's body, which must be sent again from the bytes that this returns. */
export async function digestRequest(request: Request): Promise<{ digest: string; body: Buffer | undefined }> {
  const body = request.body ? Buffer.from(await request.arrayBuffer()) : undefined;
  const hash = createHash("sha256").update(JSON.stringify([request.method, request.url]));
  // The boundary between the parts of a form is random.
  const boundary = /^multipart\/.*;\s*boundary="?([^";]+)/i.exec(request.headers.get("content-type") ?? "")?.[1];
  if (body) hash.update(boundary ? body.toString("latin1").replaceAll(boundary, "") : body);
  return { digest: hash.digest("base64url"), body };
}
