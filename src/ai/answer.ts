/** `ai.answer`: runs the SDK's loop to its end, and sends its text to the caller. */

import type { ModelMessage } from "ai";
import { FINISHED_REASONS } from "../engine/calls/model-stream.js";
import type { Loop } from "./loop.js";
import { rememberStep } from "./transcript.js";

interface LoopPart {
  type: string;
  text?: unknown;
  error?: unknown;
  providerExecuted?: boolean | undefined;
}

interface LoopStep {
  text: string;
  finishReason: string;
  toolCalls: readonly unknown[];
  response: { messages: readonly ModelMessage[] };
}

/** What `generateText`, `streamText`, or an agent's `generate` or `stream` returns. */
export interface LoopResult {
  readonly steps: readonly LoopStep[] | PromiseLike<readonly LoopStep[]>;
  readonly fullStream?: AsyncIterable<LoopPart>;
  readonly output?: unknown;
}

export async function answer(loop: Loop, result: LoopResult): Promise<string | undefined> {
  const { fullStream } = result;
  if (fullStream) await streamToCaller(loop, fullStream[Symbol.asyncIterator]());
  if (loop.mistake) throw loop.mistake;
  const last = (await result.steps).at(-1);
  if (!last) return undefined;
  // In version 6 the list begins with the earlier steps, so after an empty step it ends with results already remembered.
  const { messages } = last.response;
  if (last.toolCalls.length > 0 || messages.at(-1)?.role === "assistant") rememberStep(loop, messages);
  if (!FINISHED_REASONS.includes(last.finishReason))
    throw new Error(`The model's answer ended early, with the finish reason "${last.finishReason}"`);
  // A streamed result checks its structured output against the schema only when that is read.
  if (fullStream && last.finishReason === "stop" && last.toolCalls.length === 0) await result.output;
  return fullStream ? undefined : last.text;
}

/** Each model turn gets its own artifact, so that a turn that is run again after a crash replaces only its own text. */
async function streamToCaller(loop: Loop, parts: AsyncIterator<LoopPart>): Promise<void> {
  async function read(): Promise<LoopPart | undefined> {
    const next = await parts.next();
    if (next.done) return undefined;
    if (next.value.type === "error") throw next.value.error;
    if (next.value.type === "abort") throw new Error("The model's stream was aborted");
    return next.value;
  }

  let part = await read();
  async function* text() {
    for (; part && !endsText(part); part = await read()) if (part.type === "text-delta") yield String(part.text);
  }
  while (part) {
    // A turn without text opens its stream too, which clears any text that an interrupted run had sent for it.
    if (part.type === "start-step" || part.type === "text-delta")
      await loop.task.stream(loop.name("text", loop.next("text")), text());
    else part = await read();
  }
}

const endsText = ({ type, providerExecuted }: LoopPart) =>
  type === "finish-step" || (type === "tool-call" && !providerExecuted);
