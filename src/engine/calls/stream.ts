import type { ArtifactOptions, StreamContext, TextSource } from "../../agent/task.js";
import type { Artifact, Part } from "../../protocol/types.js";
import { slots } from "../machine/slots.js";
import type { Call } from "../run/call.js";
import { CallPromise } from "../run/call-promise.js";
import { markHandled } from "../run/halt.js";
import type { Run } from "../run/run.js";
import { ModelStream } from "./model-stream.js";
import { storedCall } from "./step.js";

/** How far a producer may run ahead of the store, in characters, counting each chunk as at least `CHUNK_COST`. */
const AHEAD = 256 * 1024;
const CHUNK_COST = 256;

/** `task.stream`: a step that also appends text to an artifact while it runs. */
export function stream(
  run: Run,
  call: Call,
  source: (context: StreamContext) => unknown,
  options: ArtifactOptions = {},
): Promise<unknown> {
  const { name } = call;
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
    : run.calls.perform("read", () => run.scope.inCall(call.label, produce, run.engine.trace));
}

/** Appends chunks to one artifact. The first replaces whatever an interrupted run had streamed. */
class ChunkWriter {
  private head: Omit<Artifact, "parts"> | undefined;
  private readonly labels: Part;
  /** The end of the last chunk, where it may be the start of a credential or half of a character. */
  private held = "";
  private ahead = 0;
  private ended = false;

  constructor(
    private readonly run: Run,
    private readonly name: string,
    options: ArtifactOptions,
  ) {
    const { mediaType, filename } = options;
    this.head = run.output.artifactFields(name, options);
    this.labels = { ...(mediaType && { mediaType }), ...(filename && { filename }) };
  }

  async write(chunk: string): Promise<void> {
    await this.push(chunk);
  }

  async pipe(source: TextSource, chunks?: string[]): Promise<void> {
    const model = new ModelStream((advice) => this.run.authoringError(`task.stream("${this.name}") ${advice}`));
    for await (const item of source) {
      const chunk = typeof item === "string" ? item : model.read(item);
      chunks?.push(chunk);
      const backpressure = this.push(chunk);
      if (backpressure) await backpressure;
    }
    model.end();
  }

  end(): void {
    this.ended = true;
    this.send(this.held, true);
  }

  /** Returns a promise only when the producer has to wait. */
  private push(chunk: string): Promise<void> | undefined {
    const { cancellation, secrets } = this.run;
    if (cancellation.aborted) cancellation.signal.throwIfAborted();
    if (this.ended)
      throw this.run.authoringError(`emit was called after task.stream("${this.name}") had finished. Await it`);
    const text = secrets.redact(this.held + chunk);
    const halfCharacter = (text.charCodeAt(text.length - 1) & 0xfc00) === 0xd800;
    const whole = text.length - Math.max(secrets.partialMatchLength(text), Number(halfCharacter));
    this.held = text.slice(whole);
    if (whole === 0) return undefined;
    const sent = this.send(text.slice(0, whole), false);
    this.ahead += Math.max(whole, CHUNK_COST);
    if (this.ahead < AHEAD) return undefined;
    this.ahead = 0;
    return sent;
  }

  private send(text: string, last: boolean): Promise<void> {
    const { head, run } = this;
    const parts = [{ text, ...this.labels }];
    const artifact = head ? { ...head, parts } : { artifactId: this.name, parts };
    this.head = undefined;
    return run.output.send(
      run.output.update({ artifact, append: head ? undefined : true, lastChunk: last || undefined }),
      true,
    );
  }
}

const isSource = (value: unknown): value is TextSource =>
  typeof value === "object" && value !== null && Symbol.asyncIterator in value;
