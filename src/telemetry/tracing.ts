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
import type { Tool, ToolHooks, TraceRun } from "../engine/ports.js";
import type { Service } from "../engine/service.js";
import { A2AError, ERRORS } from "../protocol/errors.js";
import type { OperationName } from "../protocol/operations.js";
import type { SendMessageResponse, Task } from "../protocol/types.js";
import { bindingOf, wrapped } from "./requests.js";
import { RunSpans } from "./run-spans.js";
import { contextFrom, fail, headersOf } from "./spans.js";

export class Tracing {
  private readonly tracer: Tracer;

  constructor(provider: TracerProvider = trace.getTracerProvider()) {
    this.tracer = provider.getTracer("legate");
  }

  readonly run: TraceRun = (task) => new RunSpans(this.tracer, task);

  requests(service: Service, agent: string): Service {
    return wrapped(service, (operation, handle) => async (request, call) => {
      const parent = parentOf(call.incoming?.headers);
      const attributes = {
        "rpc.system": "a2a",
        "rpc.method": operation,
        "legate.agent": agent,
        "legate.binding": bindingOf(call.incoming),
      };
      const span = this.tracer.startSpan(operation, { kind: SpanKind.SERVER, attributes }, parent);
      const own = trace.setSpan(parent, span);
      call.trace = headersOf(own);
      try {
        const answer = await context.with(own, handle, undefined, request, call);
        span.setAttributes({ "legate.result": "OK", "legate.task.id": taskIn(operation, answer)?.id });
        return answer;
      } catch (error) {
        refused(span, error);
        throw error;
      } finally {
        span.end();
      }
    });
  }

  tools(tools: ToolHooks): ToolHooks {
    return new Map([...tools].map(([name, tool]) => [name, { ...tool, call: this.calling(name, tool) }]));
  }

  private calling(name: string, tool: Tool): Tool["call"] {
    const attributes = { "mcp.method.name": "tools/call", "gen_ai.tool.name": name };
    return (args, { signal, key }) =>
      this.tracer.startActiveSpan(`tools/call ${name}`, { kind: SpanKind.CLIENT, attributes }, async (span) => {
        const reply = await tool.call(args, { signal, key, trace: headersOf(trace.setSpan(context.active(), span)) });
        if (reply.failure) fail(span, reply.failure.code);
        span.end();
        return reply;
      });
  }
}

/**
 * Prefers the active span, which an application's HTTP instrumentation may have started, if it is in the caller's
 * trace.
 */
function parentOf(headers: object | undefined): Context {
  const [sent, active] = [contextFrom(headers), context.active()];
  const [theirs, ours] = [trace.getSpanContext(sent), trace.getSpanContext(active)];
  return ours && (!theirs || theirs.traceId === ours.traceId) ? active : sent;
}

/** The task id comes from the response, because an id in a request is unvalidated text from the caller. */
function taskIn(operation: OperationName, answer: unknown): Task | undefined {
  if (operation === "SendMessage") return (answer as SendMessageResponse).task;
  return operation === "GetTask" || operation === "CancelTask" ? (answer as Task) : undefined;
}

/** Only a server error marks the span as failed. */
function refused(span: Span, error: unknown): void {
  const code = error instanceof A2AError ? error.code : "INTERNAL_ERROR";
  span.setAttribute("legate.result", code);
  if (ERRORS[code].http >= 500) fail(span, code);
}
