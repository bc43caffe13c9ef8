import { PullQueue } from "../engine/calls/pull-queue.js";
import { type Finish, type Generated, ResponseCutOff, type StreamPart } from "./sdk.js";
import { SEPARATOR } from "./separator.js";

/** A streamed response in the form in which it is stored. */
export interface Recorded extends Finish {
  parts: StreamPart[];
  response: Generated["response"];
}

/** Parts that only keep a connection open, or that repeat the others in the provider's own format. */
const UNSTORED = ["raw", "ping"];
/** Parts that come before a response's content. */
const PREAMBLE = ["stream-start", "response-metadata"];

/**
 * Passes one streamed model call to the SDK while it is recorded. Text is passed on as it arrives. Tool calls and the
 * `finish` part are held back until the response is stored, so the SDK acts only on what a replay will also get.
 */
export class Recording {
  /** How many of the recorded parts the SDK has been given. After the first, the call cannot be tried again. */
  passed = 0;
  private readonly queue = new PullQueue<StreamPart>();

  /** Reads the provider's stream to its end. Throws if it reports an error or is cut off. */
  async record(stream: ReadableStream<StreamPart>): Promise<Recorded> {
    const parts: StreamPart[] = [];
    let live = true;
    for await (const part of stream) {
      if (part.type === "error") throw part.error;
      if (UNSTORED.includes(part.type)) continue;
      live &&= !mustBeStoredFirst(part);
      const passes = live && (this.passed > 0 || !PREAMBLE.includes(part.type));
      if (passes) this.pass([...parts.slice(this.passed), part]);
      append(parts, part);
      if (passes) this.passed = parts.length;
    }
    const finish = parts.findLast((part) => part.type === "finish");
    if (!finish) throw new ResponseCutOff();
    const { id, modelId } = parts.findLast((part) => part.type === "response-metadata") ?? {};
    return { parts, finishReason: finish.finishReason, usage: finish.usage, response: { id, modelId } };
  }

  /** Passes on the rest of a stored response without finishing the stream, so that another response can follow. */
  continueAfter({ parts }: Recorded): void {
    this.pass([...parts.slice(this.passed).filter(({ type }) => type !== "finish"), ...SEPARATOR]);
    this.passed = 0;
  }

  /**
   * The stream for the SDK: the parts as they arrive, and then the rest of the stored ones. The SDK pulls them, so that
   * its code runs in its own async context. Pushed from the step, its tool calls would count as nested in that step.
   */
  toStream(stored: Promise<Recorded>): ReadableStream<StreamPart> {
    this.queue.endWith(stored.then(({ parts }) => this.pass(parts.slice(this.passed))));
    return this.queue.toStream();
  }

  private pass(parts: StreamPart[]): void {
    for (const part of parts) this.queue.push(part);
  }
}

const mustBeStoredFirst = (part: StreamPart) =>
  part.type === "finish" || ((part.type === "tool-input-start" || part.type === "tool-call") && !part.providerExecuted);

/** Joins consecutive deltas of one block, so that a response is stored in a few parts instead of one for each token. */
function append(parts: StreamPart[], part: StreamPart): void {
  const last = parts.at(-1);
  const continues = last?.type === part.type && "delta" in last && "delta" in part && last.id === part.id;
  if (continues && !part.providerMetadata) parts[parts.length - 1] = { ...last, delta: last.delta + part.delta };
  else parts.push(part);
}
