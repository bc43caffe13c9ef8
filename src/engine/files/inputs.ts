/** Implements `task.files`: the file parts of a request, sent inline or by URL. */
import { buffer } from "node:stream/consumers";
import { ReadableStream } from "node:stream/web";
import type { TaskFile } from "../../agent/task.js";
import type { Message, Part } from "../../protocol/types.js";
import type { Bytes } from "../../store/blobs/backend.js";
import type { StoredBlob } from "../../store/blobs/blobs.js";
import { listKeptFiles } from "../../store/files.js";
import { orderedRead } from "../calls/read.js";
import type { RunContext } from "../options.js";
import type { Run } from "../run/run.js";
import type { LazySignal } from "../run/signal.js";
import { fetchFile } from "./fetch.js";
import { fileSlot, keepFiles } from "./writer.js";

export interface ReadContext {
  engine: RunContext;
  skill: string;
  cancellation: LazySignal;
  /** Absent for a reply, which has no task to store a file with and is never replayed. */
  run: Run | undefined;
}

export function listRequestFiles(message: Message, context: ReadContext): TaskFile[] {
  return message.parts.flatMap((part, index) => {
    const { raw, url, filename, mediaType } = part;
    if (raw === undefined && url === undefined) return [];
    const read = raw === undefined ? readUrl(part, index, context) : () => readInline(raw);
    const bytes = () => orderedRead(context.run, () => buffer(read()));
    return { filename, mediaType, bytes, stream: () => ReadableStream.from(read()) };
  });
}

async function* readInline(raw: string): Bytes {
  yield Buffer.from(raw, "base64");
}

/** Returns a reader for a part with a URL. The download starts on the first read. */
function readUrl(part: Part, index: number, { engine, skill, cancellation, run }: ReadContext): () => Bytes {
  const field = `message.parts[${index}].url`;
  const modes = (run?.skill ?? engine.agent.skills[skill])?.inputModes ?? [];
  const fetch = () => fetchFile(engine.files, { url: part.url as string, field, modes, signal: cancellation.signal });
  if (!run) return fetch;

  let kept: Promise<StoredBlob> | undefined;
  return async function* () {
    kept ??= downloadOnce(run, field, part, fetch).catch((error) => {
      kept = undefined;
      throw error;
    });
    yield* engine.files.blobs.get(await kept);
  };
}

/** Stores the whole file with the task before the handler reads any of it, so that every replay sees the same bytes. */
async function downloadOnce(run: Run, field: string, part: Part, fetch: () => Bytes): Promise<StoredBlob> {
  const { engine, calls } = run;
  const slot = fileSlot(engine, run.task, field);
  if (run.task.fileBytes !== undefined) {
    const files = await run.hold(() => listKeptFiles(engine.store.database, run.task.id));
    const earlier = files.find((file) => file.slot === slot);
    if (earlier) return earlier;
  }
  const store = async () => {
    const file = await run.output.files.write(slot, part, fetch());
    await run.commit((task) => keepFiles(task, [file]));
    return file;
  };
  return calls.perform("read", store, { begun: true });
}
