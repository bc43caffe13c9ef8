import { FileRefused } from "../../agent/file-refused.js";
import { EgressError } from "../../egress/index.js";
import { accepts } from "../../gate/modes.js";
import type { FileDependencies } from "../ports.js";

export interface FileRequest {
  url: string;
  /** The part's path in the request, for error messages. */
  field: string;
  /** The media types that the skill accepts. */
  modes: readonly string[];
  signal: AbortSignal;
}

/** Content types that mean "unknown". The part's declared type, which the gate has checked, then applies. */
const UNTYPED = /^((application|binary)\/octet-stream\b|$)/i;

/** Downloads a file from a caller's URL. Throws `FileRefused` if its address, response, type or size is not acceptable. */
export async function* fetchFile({ outbound, limits }: FileDependencies, { url, field, modes, signal }: FileRequest) {
  const refused = (problem: string, cause?: unknown) => new FileRefused(`${field} was not read. ${problem}`, { cause });
  const done = new AbortController();
  const abort = () => done.abort(signal.reason);
  signal.throwIfAborted();
  signal.addEventListener("abort", abort);
  try {
    const { status, headers, body } = await outbound.fetch(url, {
      headers: { "accept-encoding": "identity" },
      maxBytes: limits.fetchBytes,
      timeout: limits.fetchTimeout,
      signal: done.signal,
    });
    if (status !== 200) throw refused(`Its server answered ${status}`);
    if ((headers.get("content-encoding") ?? "identity") !== "identity")
      throw refused("Its server sent it with a Content-Encoding. Serve the file as it is");
    const type = headers.get("content-type") ?? "";
    if (!UNTYPED.test(type) && !accepts(modes, type))
      throw refused(`It is ${JSON.stringify(type.slice(0, 100))}, and this skill takes ${modes.join(", ")}`);
    yield* body as ReadableStream<Uint8Array>;
  } catch (error) {
    if (!(error instanceof EgressError)) throw error;
    const key = { TOO_LARGE: " (files.fetchBytes)", TIMED_OUT: " (files.fetchTimeout)" }[error.code as string];
    throw refused(error.message + (key ?? ""), error);
  } finally {
    signal.removeEventListener("abort", abort);
    done.abort();
  }
}
