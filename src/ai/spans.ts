/** Spans by OpenTelemetry's conventions for generative AI. They hold no prompt, answer, argument or result. */
import { type Attributes, type Span, SpanKind } from "@opentelemetry/api";
import { currentTracer, markFailed } from "../telemetry/spans.js";
import type { ToolCall } from "./loop.js";
import type { CallOptions, Finish, Model } from "./sdk.js";

/** The conventions' names for the providers that the SDK names differently. */
const PROVIDERS: Record<string, string> = {
  "amazon-bedrock": "aws.bedrock",
  azure: "azure.ai.openai",
  google: "gcp.gemini",
  mistral: "mistral_ai",
  xai: "x_ai",
};

type Traced = Finish & { response?: { id?: string | undefined; modelId?: string | undefined } | undefined };

export function traceModelCall<T extends Traced>(
  model: Model,
  params: CallOptions,
  call: () => Promise<T>,
): Promise<T> {
  const [provider = ""] = model.provider.split(".");
  const attributes = {
    "gen_ai.operation.name": "chat",
    "gen_ai.provider.name": PROVIDERS[provider] ?? provider,
    "gen_ai.request.model": model.modelId,
    "gen_ai.request.max_tokens": params.maxOutputTokens,
    "gen_ai.request.temperature": params.temperature,
    "gen_ai.request.top_p": params.topP,
  };
  return inSpan(`chat ${model.modelId}`, { kind: SpanKind.CLIENT, attributes }, async (span) => {
    const result = await call();
    span?.setAttributes({
      "gen_ai.response.id": result.response?.id,
      "gen_ai.response.model": result.response?.modelId,
      "gen_ai.response.finish_reasons": [result.finishReason.raw ?? result.finishReason.unified],
      "gen_ai.usage.input_tokens": result.usage.inputTokens.total,
      "gen_ai.usage.output_tokens": result.usage.outputTokens.total,
    });
    return result;
  });
}

export function traceTool<T>({ name, toolName }: ToolCall, execute: () => Promise<T>): Promise<T> {
  const attributes = {
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": toolName,
    "gen_ai.tool.call.id": name,
    "gen_ai.tool.type": "function",
  };
  return inSpan(`execute_tool ${toolName}`, { kind: SpanKind.INTERNAL, attributes }, execute);
}

function inSpan<T>(
  name: string,
  options: { kind: SpanKind; attributes: Attributes },
  code: (span?: Span) => Promise<T>,
): Promise<T> {
  const tracer = currentTracer();
  if (!tracer) return code();
  return tracer.startActiveSpan(name, options, async (span) => {
    try {
      return await code(span);
    } catch (error) {
      markFailed(span, error instanceof Error ? error.name : "_OTHER");
      throw error;
    } finally {
      span.end();
    }
  });
}
