/** Legate's metrics. No label value comes from a caller, so the number of series is bounded. */
import type { EngineContext } from "../engine/context.js";
import type { CommitObserver } from "../engine/ports.js";
import type { Service } from "../engine/service.js";
import type { Incoming } from "../gate/session.js";
import type { AuditRecord } from "../store/audit-record.js";
import type { Database } from "../store/database.js";
import { countFlags } from "../store/flags.js";
import { PAUSE_REASONS } from "../store/task-record.js";
import { MetricRegistry } from "./prometheus.js";
import { bindingLabel, wrapOperations } from "./requests.js";

const SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60];
const TASK_SECONDS = [0.01, 0.1, 0.5, 1, 5, 15, 60, 300, 1800, 3600, 21_600, 86_400];
const WRITES = [1, 2, 4, 8, 16, 32, 64, 128, 256, 512];

const secondsSince = (start: number): number => (performance.now() - start) / 1000;

/** Caches the result of `make` for each name, so that the send path does not build labels. */
function memoize<T>(make: (name: string) => T): (name: string) => T {
  const known = new Map<string, T>();
  return (name) => known.get(name) ?? (known.set(name, make(name)).get(name) as T);
}

interface RefusedRequest {
  agent: string;
  operation: string | undefined;
  incoming: Incoming;
  result: string;
}

export class Metrics {
  private readonly registry = new MetricRegistry();
  private readonly results = this.registry.counter("legate_requests_total", "Requests, by the result that was given.");
  private readonly requestSeconds = this.registry.histogram(
    "legate_request_duration_seconds",
    "From a request having been read to its answer, or to the opening of its stream.",
    SECONDS,
  );
  private readonly tasks = this.registry.counter("legate_tasks_total", "Tasks that ended.");
  private readonly taskSeconds = this.registry.histogram(
    "legate_task_duration_seconds",
    "From a task's acceptance to its end, waits included.",
    TASK_SECONDS,
  );
  private readonly running = this.registry.gauge("legate_running_tasks", "Handlers that are running.");
  private readonly pauses = this.registry.counter("legate_task_pauses_total", "Times that a task was paused.");
  private readonly paused = this.registry.gauge("legate_paused_tasks", "Tasks that are paused, on all nodes.");
  private readonly uncompensated = this.registry.gauge(
    "legate_uncompensated_tasks",
    "Tasks that ended with a compensation still owed, on all nodes.",
  );
  private readonly streams = this.registry.gauge("legate_open_streams", "Event streams that are open.");
  private readonly effects = this.registry.counter("legate_effects_total", "Steps in the life of effects.");
  private readonly approvals = this.registry.counter("legate_approvals_total", "Approvals that were decided.");
  private readonly deliveries = this.registry.counter("legate_webhook_deliveries_total", "Attempts at a delivery.");

  private readonly engines: EngineContext[] = [];

  constructor() {
    this.registry.gauge("process_resident_memory_bytes", "Resident memory.")().read = process.memoryUsage.rss;
    this.registry.gauge("process_start_time_seconds", "When it started.")().read = () => performance.timeOrigin / 1000;
  }

  text(): string {
    return this.registry.text();
  }

  /** Updates the gauges that are read from the store. If the read fails, they keep their last values. */
  async refresh(): Promise<void> {
    for (const { agent: hosted, store, log } of this.engines) {
      const agent = hosted.name;
      try {
        const counts = await countFlags(store.database, { agent });
        for (const reason of PAUSE_REASONS) this.paused({ agent, reason }).read = () => counts[reason] ?? 0;
        this.uncompensated({ agent }).read = () => counts.uncompensated ?? 0;
      } catch (err) {
        log.warn({ err }, "could not count the paused tasks");
      }
    }
  }

  /** Times each operation and counts successes. `countRefusal` counts errors, since many occur before the service. */
  measureRequests(service: Service, agent: string): Service {
    return wrapOperations(service, (operation, handle) => {
      const seriesFor = memoize((binding) => ({
        answered: this.results({ agent, operation, binding, result: "OK" }),
        seconds: this.requestSeconds({ agent, operation, binding }),
      }));
      return (request, call) => {
        const { answered, seconds } = seriesFor(bindingLabel(call.incoming));
        const start = performance.now();
        const answer = handle(request, call);
        // Returning the original promise spares the caller an extra microtask.
        answer.then(
          () => {
            answered.value++;
            seconds.observe(secondsSince(start));
          },
          () => seconds.observe(secondsSince(start)),
        );
        return answer;
      };
    });
  }

  countRefusal({ agent, operation = "other", incoming, result }: RefusedRequest): void {
    this.results({ agent, operation, binding: bindingLabel(incoming), result }).value++;
  }

  /** Measures each group commit. Its last write is the audit log's, and is not counted. */
  measureCommits(database: Database): Pick<Database, "commit"> {
    const writes = this.registry.histogram("legate_commit_writes", "Writes that shared a transaction.", WRITES)();
    const seconds = this.registry.histogram("legate_commit_duration_seconds", "Time in a transaction.", SECONDS)();
    const failures = this.registry.counter("legate_commit_failures_total", "Transactions that failed.")();
    return {
      commit(batch) {
        const start = performance.now();
        const committing = database.commit(batch);
        writes.observe(batch.length - 1);
        committing.then(
          () => seconds.observe(secondsSince(start)),
          () => failures.value++,
        );
        return committing;
      },
    };
  }

  countDeliveries(agent: string): (result: string) => void {
    const series = memoize((result) => this.deliveries({ agent, result }));
    return (result) => void series(result).value++;
  }

  watch(engine: EngineContext): void {
    const agent = engine.agent.name;
    this.engines.push(engine);
    this.running({ agent }).read = () => engine.runner.running;
    this.streams({ agent }).read = () => engine.streams.size;
  }

  /** Counts from the audit records, so that an event is counted only once it is durable, and by only one node. */
  countTasks(agent: string): CommitObserver {
    const skills = memoize((skill) => ({
      seconds: this.taskSeconds({ agent, skill }),
      ended: memoize((outcome) => this.tasks({ agent, skill, outcome })),
      effects: memoize((status) => this.effects({ agent, skill, status })),
    }));
    return ({ skill, outcome, createdAt, updatedAt }, records) => {
      for (const { action, detail } of records) {
        if (action === "task.end") {
          const { ended, seconds } = skills(skill);
          ended(outcome as string).value++;
          seconds.observe(Math.max(0, updatedAt - createdAt) / 1000);
        } else if (action === "effect") skills(skill).effects(effectStatus(detail)).value++;
        else if (action === "task.pause") this.pauses({ agent, skill, reason: String(detail?.reason) }).value++;
        else if (action === "approval.approve") this.approvals({ agent, skill, decision: "approved" }).value++;
        else if (action === "approval.deny") this.approvals({ agent, skill, decision: "denied" }).value++;
      }
    };
  }
}

function effectStatus({ status, compensation = "pending" }: AuditRecord["detail"] = {}): string {
  return compensation === "pending" ? String(status) : `compensation_${compensation}`;
}
