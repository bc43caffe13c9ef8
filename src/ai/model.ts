/** `ai.model`: runs each call of a language model as a step. */
import { gateway, type LanguageModel, wrapLanguageModel } from "ai";
import type { LimitOptions, RetryOptions } from "../agent/call-options.js";
import { AuthoringError, checkOptionNames } from "../agent/check.js";
import type { FollowUps } from "./follow-ups.js";
import type { Loop } from "./loop.js";
import { type Recorded, Recording } from "./recording.js";
import { type CallOptions, type Finish, type Generated, type Model, ResponseCutOff, type StreamPart } from "./sdk.js";
import { afterSeparator } from "./separator.js";
import { traceModelCall } from "./spans.js";
import { checkWrapped, withoutMarks } from "./tool-marks.js";
import { continuesLoop, rememberStep } from "./transcript.js";

export interface ModelOptions {
  /**
   * As for `task.step`. By default a call is made up to 8 times, while the provider says that its failure may pass. A
   * streamed call is not tried again once its answer has begun.
   */
  retry?: RetryOptions;
  /** As for `task.step`. */
  limit?: LimitOptions;
  /** The model's price. With it, each call spends cents as well as tokens. */
  centsPerMillionTokens?: { input: number; output: number };
}

const DEFAULT_RETRY = { attempts: 8, backoff: 500 };

export function durableModel(
  loop: Loop,
  followUps: FollowUps,
  given: LanguageModel,
  options: ModelOptions = {},
): Model {
  checkOptionNames("ai.model", options, ["retry", "limit", "centsPerMillionTokens"]);
  const { task } = loop;
  const model = resolve(given);

  /** Makes one call, and tells the loop which tool calls to expect. */
  async function respond<T extends Finish>(params: CallOptions, call: ModelCall<T>) {
    if (loop.mistake) throw loop.mistake;
    const tools = withoutMarks(params.tools);
    const turn = loop.next("model");
    const prompt = followUps.addTo(params.prompt.map(afterSeparator));
    const stored = await storedCall(turn, { ...params, prompt, tools }, call);
    const calls = call
      .content(stored)
      .flatMap((part) => (part.type === "tool-call" && !part.providerExecuted ? part : []));
    checkWrapped(loop, params.tools, calls);
    loop.expect(turn, calls);
    return { stored, endsLoop: calls.length === 0 && stored.finishReason.unified === "stop" };
  }

  function storedCall<T extends Finish>(turn: number, params: CallOptions, call: ModelCall<T>): Promise<T> {
    const { when = isTransient, ...retry } = options.retry ?? {};
    return task.step(
      loop.name("model", turn),
      async ({ signal }) => {
        const abortSignal = params.abortSignal ? AbortSignal.any([signal, params.abortSignal]) : signal;
        const result = await traceModelCall(model, params, () => call.run({ ...params, abortSignal }));
        await task.spend(amountSpent(result, options));
        // Stored as an error and not as a result, so that a retry of the task calls the model again.
        if (brokeOff(result)) throw new ResponseCutOff();
        return result;
      },
      { limit: options.limit, retry: { ...DEFAULT_RETRY, ...retry, when: (error) => call.mayRetry() && when(error) } },
    );
  }

  /** Reads the inbox before each of the SDK's calls. */
  async function beginStep({ prompt }: CallOptions): Promise<void> {
    if (continuesLoop(prompt)) {
      rememberStep(loop, prompt);
      followUps.countReply();
    }
    await followUps.read();
  }

  /** An answer that a follow-up has made out of date is replaced, since the caller has not seen it. */
  async function generate(params: CallOptions, model: Model): Promise<Generated> {
    await beginStep(params);
    for (;;) {
      const { stored, endsLoop } = await respond(params, {
        run: async (params) => withoutHttp(await model.doGenerate(params)),
        content: ({ content }) => content,
        mayRetry: () => true,
      });
      if (!endsLoop || !(await followUps.read())) return stored;
    }
  }

  /** The caller has seen a streamed answer, so the response to a follow-up comes after it. JSON cannot be added to. */
  async function stream(params: CallOptions, model: Model, recording: Recording): Promise<Recorded> {
    await beginStep(params);
    for (;;) {
      const { stored, endsLoop } = await respond(params, {
        run: async (params) => recording.record((await model.doStream(params)).stream),
        content: ({ parts }) => parts,
        mayRetry: () => recording.passed === 0,
      });
      if (!endsLoop || params.responseFormat?.type === "json") return stored;
      const answer = stored.parts.map((part) => (part.type === "text-delta" ? part.delta : "")).join("");
      if (!(await followUps.read(answer))) return stored;
      recording.continueAfter(stored);
    }
  }

  return wrapLanguageModel({
    model,
    middleware: {
      specificationVersion: "v3",
      wrapGenerate: ({ params, model }) => generate(params, model),
      async wrapStream({ params, model }) {
        const recording = new Recording();
        return { stream: recording.toStream(stream(params, model, recording)) };
      },
    },
  });
}

interface ModelCall<T> {
  run(params: CallOptions): Promise<T>;
  content(stored: T): ResponsePart[];
  mayRetry(): boolean;
}

type ResponsePart = StreamPart | Generated["content"][number];

function resolve(model: LanguageModel): Model {
  if (typeof model === "string") return (globalThis.AI_SDK_DEFAULT_PROVIDER ?? gateway).languageModel(model);
  if (model.specificationVersion !== "v2") return model;
  throw new AuthoringError("ai.model was given a model made for AI SDK 5. Upgrade its provider's package");
}

/** Providers and the gateway set `isRetryable` for a 408, 409, 429 or 5xx, and when they cannot connect. */
const isTransient = (error: unknown) => Object(error).isRetryable === true;

/** When a connection closes early, providers report `other` with no reason of the model's own. */
const brokeOff = ({ finishReason: { unified, raw } }: Finish) => unified === "error" || (unified === "other" && !raw);

/** Leaves out the HTTP request and response, which repeat the prompt and may hold credentials. */
function withoutHttp({ request: _, response, ...result }: Generated): Generated {
  return { ...result, response: { id: response?.id, modelId: response?.modelId, timestamp: response?.timestamp } };
}

function amountSpent({ usage }: Finish, { centsPerMillionTokens: price }: ModelOptions) {
  const [input, output] = [usage.inputTokens.total ?? 0, usage.outputTokens.total ?? 0];
  return { tokens: input + output, ...(price && { cents: (input * price.input + output * price.output) / 1e6 }) };
}
