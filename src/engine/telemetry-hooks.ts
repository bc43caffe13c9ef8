import type { AuditRecord } from "../store/audit-record.js";
import type { TaskRecord, TraceContext } from "../store/task-record.js";

/** The spans of one run. No payload may be given to it. */
export interface RunTrace {
  /** What names it in a log line. */
  readonly ids: { trace_id?: string; span_id?: string };
  /** Makes it the parent of every span that `code` starts. */
  within<T>(code: () => T): T;
  /** Does a named call's work in a span of its own. `peer` is whom it asks. */
  call<T>(name: string, code: () => T | Promise<T>, peer?: string): Promise<T>;
  /** For an outgoing request: they name the call that is making it, or else the run. */
  headers(): TraceContext;
  /** Also ends the calls that the run leaves unsettled. */
  end(task: TaskRecord): void;
}

/** Starts the span of a run, in its task's trace. */
export type TraceRun = (task: TaskRecord) => RunTrace;

/** Told of each durable change to a task, with what was put on record. */
export type Observe = (task: TaskRecord, records: readonly AuditRecord[]) => void;
