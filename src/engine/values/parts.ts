import type { HostedSkill } from "../../agent/agent.js";
import { AuthoringError } from "../../agent/check.js";
import { validateValue } from "../../agent/input.js";
import { type ArtifactOptions, Parts } from "../../agent/task.js";
import { readParts } from "../../protocol/read.js";
import type { Part } from "../../protocol/types.js";
import { discardStream, isStream } from "../files/byte-reader.js";

/** A string becomes a text part, bytes a file part, and anything else a data part. Only a Blob returns a promise. */
export function toParts(content: unknown, { mediaType, filename }: ArtifactOptions = {}): Part[] | Promise<Part[]> {
  if (content instanceof Parts) return readParts(copyAsJson(content.parts)).map(checkLabelSize);
  if (content instanceof Blob) {
    const labels = resolveLabels(content, { mediaType, filename });
    return content.arrayBuffer().then((buffer) => toParts(buffer, labels));
  }
  if (isStream(content)) {
    discardStream(content);
    throw new AuthoringError("A reply cannot be a stream. Use run, and return the stream or pass it to task.artifact");
  }
  if (content instanceof ArrayBuffer) return toParts(new Uint8Array(content), { mediaType, filename });
  let part: Part;
  // A lone surrogate has no UTF-8 encoding, so each binding would send it differently.
  if (typeof content === "string") part = { text: content.toWellFormed() };
  else if (content instanceof Uint8Array) {
    const raw = Buffer.from(content.buffer, content.byteOffset, content.byteLength).toString("base64");
    part = { raw, mediaType: "application/octet-stream" };
  } else part = { data: copyAsJson(content), mediaType: "application/json" };
  if (mediaType) part.mediaType = mediaType;
  if (filename) part.filename = filename;
  return [part];
}

/** Returns the filename and media type from `options`, falling back to those of a File or Blob. */
export function resolveLabels(content: unknown, options: ArtifactOptions = {}): Pick<Part, "filename" | "mediaType"> {
  const own: Partial<File> = content instanceof Blob ? content : {};
  const [mediaType, filename] = [options.mediaType ?? own.type, options.filename ?? own.name];
  return checkLabelSize({ ...(mediaType && { mediaType }), ...(filename && { filename }) });
}

/** In characters. Only text, bytes and data can be split across events, so a part's other fields must fit in one. */
const MAX_LABELS = 256 * 1024;

function checkLabelSize(part: Part): Part {
  const { url, filename, mediaType, metadata } = part;
  if (JSON.stringify([url, filename, mediaType, metadata]).length <= MAX_LABELS) return part;
  const problem = `A part's url, filename and metadata hold ${MAX_LABELS} characters at most. Send more as content`;
  throw new AuthoringError(problem);
}

/** A deep copy through JSON, which later mutations by the handler cannot affect. */
export const copyAsJson = (value: unknown) => JSON.parse(JSON.stringify(value) ?? "null");

/** Validates a handler's result against the skill's output schema. The error is for the log, not for the caller. */
export async function validateOutput(skill: HostedSkill, returned: unknown): Promise<unknown> {
  if (!skill.output) return returned;
  const checked = await validateValue(skill.output, returned, "output");
  if (checked.problem === undefined) return checked.value;
  throw new Error(`The skill ${skill.id} returned something that fails its output schema. ${checked.problem}`);
}
