/** Writes artifact content that is too large for the task's log to the file store. */
import { Readable } from "node:stream";
import { type ArtifactOptions, Parts } from "../../agent/task.js";
import type { Part } from "../../protocol/types.js";
import { dropSlot } from "../../store/files.js";
import type { TaskRecord } from "../../store/task-record.js";
import { andThen, type TaskUpdate } from "../machine/update.js";
import type { RunContext } from "../options.js";
import type { RunCore } from "../run/core.js";
import { resolveLabels, toParts } from "../values/parts.js";
import { ByteReader, type ContentStream, isStream } from "./byte-reader.js";
import type { StoredPart } from "./links.js";
import { type FileLabels, type FileWriter, fileSlot, keepFiles } from "./writer.js";

type StoringRun = RunCore & { output: { files: FileWriter } };

/** A file of up to this many bytes is sent inline in its part. */
const INLINE = 1024 * 1024;

export const artifactSlot = (engine: RunContext, task: TaskRecord, name: string) =>
  fileSlot(engine, task, `artifact ${name}`);
const isLarge = ({ raw }: Part) => typeof raw === "string" && Buffer.byteLength(raw, "base64") > INLINE;

/** Whether content may be too large to inline, and so must go through `storeParts` instead of `toParts`. */
export function mayNeedFileStore(content: unknown): boolean {
  if (typeof content !== "object") return false;
  if (content instanceof Blob) return content.size > INLINE;
  if (content instanceof Uint8Array || content instanceof ArrayBuffer) return content.byteLength > INLINE;
  return content instanceof Parts ? content.parts.some(isLarge) : isStream(content);
}

/** Converts content to parts, uploading the large ones. The files are temporary until `replaceFiles` is committed. */
export async function storeParts(run: StoringRun, name: string, content: unknown, options?: ArtifactOptions) {
  const slot = artifactSlot(run.engine, run.task, name);
  if (!(content instanceof Parts)) return [await toPart(run, slot, content, resolveLabels(content, options))];
  const parts: StoredPart[] = [];
  for (const part of await toParts(content)) {
    const { raw = "", ...labels } = part;
    parts.push(isLarge(part) ? await toPart(run, slot, Buffer.from(raw, "base64"), labels) : part);
  }
  return parts;
}

/** The update to commit with an artifact: it keeps the artifact's files, and drops those of the one that it replaces. */
export function replaceFiles(engine: RunContext, task: TaskRecord, name: string, parts: StoredPart[]): TaskUpdate {
  const files = parts.flatMap(({ file }) => file ?? []);
  const dropped = { task, changes: task.fileBytes ? [dropSlot(task.id, artifactSlot(engine, task, name))] : [] };
  return andThen(dropped, files.length > 0 ? keepFiles(task, files) : undefined);
}

function toStream(content: unknown): ContentStream {
  if (content instanceof Blob) return sliceBlob(content);
  if (isStream(content)) return content;
  return Readable.from([content instanceof ArrayBuffer ? new Uint8Array(content) : content]);
}

/** `Blob.stream()` would copy all of an in-memory Blob at once. */
async function* sliceBlob(blob: Blob): ContentStream {
  for (let start = 0; start < blob.size; start += INLINE)
    yield new Uint8Array(await blob.slice(start, start + INLINE).arrayBuffer());
}

async function toPart(run: StoringRun, slot: string, content: unknown, given: FileLabels): Promise<StoredPart> {
  const labels = { ...given, mediaType: given.mediaType ?? "application/octet-stream" };
  const source = new ByteReader(toStream(content), run.cancellation.signal);
  try {
    const { start, overflow } = await readHead(source);
    if (!overflow) return { raw: start.toString("base64"), ...labels };
    async function* whole() {
      yield* [start, overflow as Uint8Array];
      yield* source;
    }
    return { url: "", file: await run.output.files.write(slot, labels, whole()), ...labels };
  } finally {
    source.close();
  }
}

/** Copies up to `INLINE` bytes, as a source may reuse its buffer. `overflow` is the first chunk that does not fit. */
async function readHead(source: ByteReader): Promise<{ start: Buffer; overflow?: Uint8Array }> {
  const buffer = Buffer.allocUnsafe(INLINE);
  let size = 0;
  for await (const chunk of source) {
    if (size + chunk.length > INLINE) return { start: buffer.subarray(0, size), overflow: chunk };
    buffer.set(chunk, size);
    size += chunk.length;
  }
  return { start: buffer.subarray(0, size) };
}
