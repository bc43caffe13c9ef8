import type { ArtifactOptions, StreamContext, TextSource } from "../../agent/task.js";
import { slots } from "../machine/slots.js";
import type { Call } from "../run/call.js";
import { CallPromise } from "../run/call-promise.js";
import { markHandled } from "../run/halt.js";
import type { Run } from "../run/run.js";
import { ChunkWriter } from "./chunk-writer.js";
import { replayedStream } from "./replayed-stream.js";
import { storedCall } from "./step.js";

/** `task.stream`. Given a function, it is a step that also appends text to an artifact while it runs. */
export function stream(
  run: Run,
  call: Call,
  source: TextSource | ((context: StreamContext) => unknown),
  options: ArtifactOptions = {},
): Promise<unknown> {
  const { name } = call;
  if (isSource(source)) return replayedStream(run, name, source, options);
  const produce = async () => {
    const writer = new ChunkWriter(run, name, options);
    const pipes: CallPromise<void>[] = [];
    const emit = (chunk: string | TextSource) => {
      if (typeof chunk === "string") return markHandled(writer.write(chunk));
      const pipe = new CallPromise<void>((resolve, reject) => writer.pipe(chunk).then(resolve, reject));
      pipes.push(pipe.markHandled());
      return pipe;
    };
    let result = await source({ signal: run.cancellation.signal, emit });
    // A source that nothing awaited must finish too, or a failure would look like a complete answer.
    for (const pipe of pipes) if (!pipe.used) await pipe;
    if (isSource(result)) {
      const chunks: string[] = [];
      await writer.pipe(result, chunks);
      result = run.secrets.redact(chunks.join(""));
    }
    writer.end();
    return result;
  };
  return run.task.replayable
    ? storedCall(run, call, slots.step("stream", name), produce)
    : run.calls.perform("read", () => run.scope.inCall(call, produce, run.engine.trace));
}

const isSource = (value: unknown): value is TextSource =>
  typeof value === "object" && value !== null && Symbol.asyncIterator in value;
