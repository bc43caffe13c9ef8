/** The AI SDK's provider interface. Versions 6 and 7 agree on everything that this folder reads. */
import type { ModelMessage, wrapLanguageModel } from "ai";

export type Model = ReturnType<typeof wrapLanguageModel>;
export type CallOptions = Parameters<Model["doGenerate"]>[0];
export type Prompt = CallOptions["prompt"];
export type Generated = Awaited<ReturnType<Model["doGenerate"]>>;
export type StreamPart =
  Awaited<ReturnType<Model["doStream"]>>["stream"] extends ReadableStream<infer Part> ? Part : never;

/** A message as the SDK gives it to an author, or to a provider. */
export type AnyMessage = ModelMessage | Prompt[number];

/** How a model call ended. */
export type Finish = Pick<Generated, "finishReason" | "usage">;

/** A response broke off. Like a provider's error, it says that another try may succeed. */
export class ResponseCutOff extends Error {
  override readonly name = "ResponseCutOff";
  override readonly message = "The model's response ended before the model had finished";
  readonly isRetryable = true;
}
