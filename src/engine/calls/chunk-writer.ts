import type { ArtifactOptions, TextSource } from "../../agent/task.js";
import type { ArtifactUpdate } from "../../protocol/artifacts.js";
import type { Artifact, Part } from "../../protocol/types.js";
import type { Run } from "../run/run.js";
import { ModelStream } from "./model-stream.js";

/** Appends chunks to one artifact. The first replaces whatever an interrupted run had streamed. */
export class ChunkWriter {
  /** Whether this writer has sent a chunk. */
  protected started = false;
  private readonly head: Omit<Artifact, "parts">;
  private readonly labels: Part;
  /** The end of the last chunk, where it may be the start of a credential or half of a character. */
  private held = "";
  private ended = false;

  constructor(
    protected readonly run: Run,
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
    return whole === 0 ? undefined : this.send(text.slice(0, whole), false);
  }

  /** Sends the next piece of the text, once credentials are redacted from it. */
  protected send(text: string, last: boolean): Promise<void> | undefined {
    return this.run.output.sendChunk(this.chunk(text, { append: this.started, last }), true);
  }

  /** The update that adds text to the artifact, or replaces the artifact with it. */
  protected chunk(text: string, { append, last }: { append: boolean; last: boolean }): ArtifactUpdate {
    const parts = [{ text, ...this.labels }];
    const artifact = append ? { artifactId: this.name, parts } : { ...this.head, parts };
    this.started = true;
    return { artifact, append: append || undefined, lastChunk: last || undefined };
  }
}
