/** Serves a stored file as a download that a browser will neither display nor run. */
import { once } from "node:events";
import { Readable } from "node:stream";
import { create as disposition } from "content-disposition";
import parseRange from "range-parser";
import { RouteResponse } from "../bindings/routes.js";
import type { FileLabels } from "../engine/files/writer.js";
import type { Incoming } from "../gate/session.js";
import type { ByteRange } from "../store/blobs/backend.js";
import type { Blobs, StoredBlob } from "../store/blobs/blobs.js";

const MEDIA_TYPE = /^[\w.+-]{1,127}\/[\w.+-]{1,127}(;[ -~]{1,255})?$/;
/** File systems allow 255 bytes in a name, and a character takes up to four in UTF-8. */
const NAME_LENGTH = 63;

export async function serveAttachment(
  blobs: Blobs,
  file: StoredBlob & FileLabels,
  incoming: Incoming,
): Promise<RouteResponse> {
  const { id, size, filename = "", mediaType = "" } = file;
  const etag = `"${id}"`;
  const part = parseRangeHeader(incoming, size, etag);
  if (part === "outside") return new RouteResponse({ status: 416, headers: { "content-range": `bytes */${size}` } });
  const { start, end } = part ?? { start: 0, end: size };
  const headers = {
    "content-type": MEDIA_TYPE.test(mediaType) ? mediaType : "application/octet-stream",
    "content-disposition": disposition(sanitizeFilename(filename)),
    "content-length": String(end - start),
    "content-security-policy": "sandbox; default-src 'none'",
    "cache-control": "no-store",
    "accept-ranges": "bytes",
    etag,
    ...(part && { "content-range": `bytes ${start}-${end - 1}/${size}` }),
  };
  if (incoming.method === "HEAD") return new RouteResponse({ headers });

  // Read the first bytes before sending the status, so that a store outage is an error and not a truncated 200.
  const body = Readable.from(blobs.get(file, { start, end }), { objectMode: false }).on("error", () => {});
  await once(body, "readable");
  return new RouteResponse({ status: part ? 206 : 200, headers, body });
}

/** Parses a single byte range. For any other Range header, RFC 9110 allows sending the whole file. */
function parseRangeHeader(
  { method, headers }: Incoming,
  size: number,
  etag: string,
): ByteRange | "outside" | undefined {
  const { range = "", "if-range": version = etag } = headers;
  if (method !== "GET" || version !== etag || !/^bytes=(\d+-\d*|-\d+)$/i.test(range)) return undefined;
  // A suffix that is longer than the file means all of it.
  const parsed = parseRange(size, Number(range.slice("bytes=".length)) < -size ? "bytes=0-" : range);
  const only = typeof parsed === "number" ? undefined : parsed[0];
  return only ? { start: only.start, end: only.end + 1 } : "outside";
}

/** Strips directories, leading dots and unsafe characters. A name that is too long keeps its extension. */
function sanitizeFilename(filename: string): string {
  const base = filename.slice(Math.max(filename.lastIndexOf("/"), filename.lastIndexOf("\\")) + 1);
  const cleaned = base.replace(/[\p{C}<>:"|?*]/gu, "_");
  const characters = [...cleaned];
  if (Buffer.byteLength(cleaned) > 255) characters.splice(NAME_LENGTH - 16, characters.length - NAME_LENGTH);
  return characters.join("").replace(/^[.\s]+|[.\s]+$/g, "") || "file";
}
