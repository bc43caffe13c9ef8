/** How what a handler gives becomes A2A parts. */
import type { HostedSkill } from "../agent/agent.js";
import { AuthoringError } from "../agent/check.js";
import { check } from "../agent/input.js";
import { type ArtifactOptions, Parts } from "../agent/task.js";
import { readParts } from "../protocol/read.js";
import type { Part } from "../protocol/types.js";
import { discard, isStream } from "./files/source.js";

/** A string is text, bytes are a file, and anything else is data. A Blob must be read, so it gives a promise. */
export function partsOf(content: unknown, { mediaType, filename }: ArtifactOptions = {}): Part[] | Promise<Part[]> {
  if (content instanceof Parts) return readParts(copy(content.parts)).map(withinBounds);
  if (content instanceof Blob) {
    const labels = labelsOf(content, { mediaType, filename });
    return content.arrayBuffer().then((buffer) => partsOf(buffer, labels));
  }
  if (isStream(content)) {
    discard(content);
    throw new AuthoringError("A reply cannot be a stream. Use run, and return the stream or give it to task.artifact");
  }
  if (content instanceof ArrayBuffer) return partsOf(new Uint8Array(content), { mediaType, filename });
  let part: Part;
  // Half a character has no UTF-8 form, so each binding would show it differently.
  if (typeof content === "string") part = { text: content.toWellFormed() };
  else if (content instanceof Uint8Array) {
    const raw = Buffer.from(content.buffer, content.byteOffset, content.byteLength).toString("base64");
    part = { raw, mediaType: "application/octet-stream" };
  } else part = { data: copy(content), mediaType: "application/json" };
  if (mediaType) part.mediaType = mediaType;
  if (filename) part.filename = filename;
  return [part];
}

/** A file's name and type: those that the handler gave, or else a File's own. */
export function labelsOf(content: unknown, options: ArtifactOptions = {}): Pick<Part, "filename" | "mediaType"> {
  const own: Partial<File> = content instanceof Blob ? content : {};
  const [mediaType, filename] = [options.mediaType ?? own.type, options.filename ?? own.name];
  return withinBounds({ ...(mediaType && { mediaType }), ...(filename && { filename }) });
}

/** Characters. Only text, bytes and data can be split across events, so the rest of a part has to fit in one. */
const MAX_LABELS = 256 * 1024;

function withinBounds(part: Part): Part {
  const { url, filename, mediaType, metadata } = part;
  if (JSON.stringify([url, filename, mediaType, metadata]).length <= MAX_LABELS) return part;
  throw new AuthoringError(
    `A part's url, filename and metadata hold ${MAX_LABELS} characters at most. Send more as content`,
  );
}

/** The value as JSON gives it back, and out of reach of later changes by the handler. */
export const copy = (value: unknown) => JSON.parse(JSON.stringify(value) ?? "null");

/** What a handler returned, as its output schema lets it through. The error is for the log, not for the caller. */
export async function checkedOutput(skill: HostedSkill, returned: unknown): Promise<unknown> {
  if (!skill.output) return returned;
  const checked = await check(skill.output, returned, "output");
  if (checked.problem === undefined) return checked.value;
  throw new Error(`The skill ${skill.id} returned something that fails its output schema. ${checked.problem}`);
}
