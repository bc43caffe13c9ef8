/** Implements `task.files`: the file parts of a request, sent inline or by URL. */
import { buffer } from "node:stream/consumers";
import { ReadableStream } from "node:stream/web";
import type { TaskFile } from "../../agent/task.js";
import type { Message, Part } from "../../protocol/types.js";
import type { Bytes } from "../../store/blobs/backend.js";
import type { StoredBlob } from "../../store/blobs/blobs.js";
import { keptFiles } from "../../store/files.js";
import { orderedRead } from "../calls/read.js";
import type { RunContext } from "../options.js";
import type { Run } from "../run/run.js";
import type { LazySignal } from "../run/signal.js";
import { fetched } from "./fetch.js";
import { keeping, slotOf } from "./writer.js";

export interface Reading {
  engine: RunContext;
  skill: string;
  cancellation: LazySignal;
  /** Absent for a reply, which has no task to store a file with and is never replayed. */
  run: Run | undefined;
}

export function filesIn(message: Message, reading: Reading): TaskFile[] {
  return message.parts.flatMap((part, index) => {
    const { raw, url, filename, mediaType } = part;
    if (raw === undefined && url === undefined) return [];
    const read = raw === undefined ? remote(part, index, reading) : () => inline(raw);
    const bytes = () => orderedRead(reading.run, () => buffer(read()));
    return { filename, mediaType, bytes, stream: () => ReadableStream.from(read()) };
  });
}

async function* inline(raw: string): Bytes {
  yield Buffer.from(raw, "base64");
}

/** Returns a reader for a part with a URL. The download starts on the first read. */
function remote(part: Part, index: number, { engine, skill, cancellation, run }: Reading): () => Bytes {
  const field = `message.parts[${index}].url`;
  const modes = (run?.skill ?? engine.agent.skills[skill])?.inputModes ?? [];
  const fetch = () => fetched(engine.files, { url: part.url as string, field, modes, signal: cancellation.signal });
  if (!run) return fetch;

  let kept: Promise<StoredBlob> | undefined;
  return async function* () {
    kept ??= keep(run, field, part, fetch).catch((error) => {
      kept = undefined;
      throw error;
    });
    yield* engine.files.blobs.get(await kept);
  };
}

/** Stores the whole file with the task before the handler reads any of it, so that every replay sees the same bytes. */
async function keep(run: Run, field: string, part: Part, fetch: () => Bytes): Promise<StoredBlob> {
  const { engine, calls } = run;
  const slot = slotOf(engine, run.task.id, field);
  if (run.task.fileBytes !== undefined) {
    const files = await run.hold(() => keptFiles(engine.store.database, run.task.id));
    const earlier = files.find((file) => file.slot === slot);
    if (earlier) return earlier;
  }
  const store = async () => {
    const file = await run.output.files.write(slot, part, fetch());
    await run.commit((task) => keeping(task, [file]));
    return file;
  };
  return calls.perform("read", store, { begun: true });
}
