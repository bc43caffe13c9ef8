/** Creates spans for requests, runs and tool calls through the OpenTelemetry API, so that any SDK can export them. */
import {
  type Context,
  context,
  type Span,
  SpanKind,
  type Tracer,
  type TracerProvider,
  trace,
} from "@opentelemetry/api";
import type { McpTool, StartRunTrace, ToolsByName } from "../engine/ports.js";
import type { Service } from "../engine/service.js";
import { A2AError, ERRORS } from "../protocol/errors.js";
import type { OperationName } from "../protocol/operations.js";
import type { SendMessageResponse, Task } from "../protocol/types.js";
import { bindingLabel, wrapOperations } from "./requests.js";
import { RunSpans } from "./run-spans.js";
import { extractContext, markFailed, toTraceHeaders } from "./spans.js";

export class Tracing {
  private readonly tracer: Tracer;

  constructor(provider: TracerProvider = trace.getTracerProvider()) {
    this.tracer = provider.getTracer("legate");
  }

  readonly run: StartRunTrace = (task) => new RunSpans(this.tracer, task);

  traceRequests(service: Service, agent: string): Service {
    return wrapOperations(service, (operation, handle) => async (request, call) => {
      const parent = findParentContext(call.incoming?.headers);
      const attributes = {
        "rpc.system": "a2a",
        "rpc.method": operation,
        "legate.agent": agent,
        "legate.binding": bindingLabel(call.incoming),
      };
      const span = this.tracer.startSpan(operation, { kind: SpanKind.SERVER, attributes }, parent);
      const own = trace.setSpan(parent, span);
      call.trace = toTraceHeaders(own);
      try {
        const answer = await context.with(own, handle, undefined, request, call);
        span.setAttributes({ "legate.result": "OK", "legate.task.id": findTask(operation, answer)?.id });
        return answer;
      } catch (error) {
        recordError(span, error);
        throw error;
      } finally {
        span.end();
      }
    });
  }

  traceTools(tools: ToolsByName): ToolsByName {
    return new Map([...tools].map(([name, tool]) => [name, { ...tool, call: this.traceToolCall(name, tool) }]));
  }

  private traceToolCall(name: string, tool: McpTool): McpTool["call"] {
    const attributes = { "mcp.method.name": "tools/call", "gen_ai.tool.name": name };
    return (args, { signal, key }) =>
      this.tracer.startActiveSpan(`tools/call ${name}`, { kind: SpanKind.CLIENT, attributes }, async (span) => {
        const reply = await tool.call(args, {
          signal,
          key,
          trace: toTraceHeaders(trace.setSpan(context.active(), span)),
        });
        if (reply.failure) markFailed(span, reply.failure.code);
        span.end();
        return reply;
      });
  }
}

/** Prefers the active span if it is in the caller's trace. An app's HTTP instrumentation may have started it. */
function findParentContext(headers: object | undefined): Context {
  const [sent, active] = [extractContext(headers), context.active()];
  const [theirs, ours] = [trace.getSpanContext(sent), trace.getSpanContext(active)];
  return ours && (!theirs || theirs.traceId === ours.traceId) ? active : sent;
}

/** The task id comes from the response, because an id in a request is unvalidated text from the caller. */
function findTask(operation: OperationName, answer: unknown): Task | undefined {
  if (operation === "SendMessage") return (answer as SendMessageResponse).task;
  return operation === "GetTask" || operation === "CancelTask" ? (answer as Task) : undefined;
}

/** Only a server error marks the span as failed. */
function recordError(span: Span, error: unknown): void {
  const code = error instanceof A2AError ? error.code : "INTERNAL_ERROR";
  span.setAttribute("legate.result", code);
  if (ERRORS[code].http >= 500) markFailed(span, code);
}
