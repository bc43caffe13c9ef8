import {
  type Context,
  context,
  createContextKey,
  isSpanContextValid,
  type Span,
  SpanKind,
  type Tracer,
  trace,
} from "@opentelemetry/api";
import type { RunTrace } from "../engine/ports.js";
import { Halt } from "../engine/run/halt.js";
import type { TaskRecord, TraceContext } from "../store/task-record.js";
import { extractContext, markFailed, toTraceHeaders, withTracer } from "./spans.js";

const RUN = createContextKey("legate.run");

/** The span of one run, under the request that created the task, with a child for each call that is not replayed. */
export class RunSpans implements RunTrace {
  readonly ids: RunTrace["ids"];
  private readonly span: Span;
  private readonly root: Context;
  private readonly open = new Set<Span>();

  constructor(
    private readonly tracer: Tracer,
    task: TaskRecord,
  ) {
    // The active context is ignored, because it belongs to whichever request last woke the scheduler.
    const parent = extractContext(task.trace);
    const attributes = {
      "legate.agent": task.agent,
      "legate.skill": task.skill,
      "legate.task.id": task.id,
      "legate.run": task.epoch,
    };
    this.span = tracer.startSpan(`run ${task.skill}`, { attributes }, parent);
    this.root = withTracer(trace.setSpan(parent, this.span), tracer).setValue(RUN, this);
    const own = this.span.spanContext();
    this.ids = isSpanContextValid(own) ? { trace_id: own.traceId, span_id: own.spanId } : {};
  }

  within<T>(code: () => T): T {
    return context.with(this.root, code);
  }

  async call<T>(name: string, code: () => T | Promise<T>, peer?: string): Promise<T> {
    const { current } = this;
    const options = peer === undefined ? {} : { kind: SpanKind.CLIENT, attributes: { "legate.peer": peer } };
    const span = this.tracer.startSpan(name, options, current);
    this.open.add(span);
    try {
      return await context.with(trace.setSpan(current, span), code);
    } catch (error) {
      if (this.open.has(span) && !(error instanceof Halt))
        markFailed(span, error instanceof Error ? error.constructor.name : "_OTHER");
      throw error;
    } finally {
      if (this.open.delete(span)) span.end();
    }
  }

  headers(): TraceContext {
    return toTraceHeaders(this.current);
  }

  end({ state, outcome }: TaskRecord): void {
    for (const span of this.open) span.setAttribute("legate.unfinished", true).end();
    this.open.clear();
    this.span.setAttributes({ "legate.task.state": state, "legate.task.outcome": outcome });
    if (outcome && state === "TASK_STATE_FAILED") markFailed(this.span, outcome);
    this.span.end();
  }

  /** Runs share timers and commits, so inside their callbacks the active context may belong to another run. */
  private get current(): Context {
    const active = context.active();
    return active.getValue(RUN) === this ? active : this.root;
  }
}
