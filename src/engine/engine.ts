import type { Logger } from "pino";
import { A2AError } from "../protocol/errors.js";
import { OPERATIONS } from "../protocol/operations.js";
import { StoreHealth } from "../store/health.js";
import type { Paused, TaskRecord } from "../store/task-record.js";
import type { EngineContext } from "./context.js";
import { mayAdvanceQueue } from "./conversation/queue.js";
import { drainingError } from "./errors.js";
import { Ledger } from "./ledger.js";
import { Locks } from "./locks.js";
import { PAUSE_REASONS } from "./machine/pause.js";
import { NodeLease } from "./node-lease.js";
import { listTasks } from "./operations/list.js";
import { recordQuestionSeen } from "./operations/owned-task.js";
import { sendMessage, sendStreamingMessage } from "./operations/send.js";
import { cancelTask, getTask, subscribeToTask } from "./operations/tasks.js";
import type { EngineOptions } from "./options.js";
import { Runner } from "./runner.js";
import { Scheduler } from "./scheduler.js";
import type { CallContext, EventStream, Service } from "./service.js";
import { Streams } from "./watch/streams.js";
import { Watchers } from "./watch/watchers.js";

type Handler<Request, Response> = (engine: EngineContext, request: Request, call: CallContext) => Promise<Response>;

/** The A2A operations except those on webhook configurations, which `push/` serves. */
type TaskService = Omit<Service, `${string}PushNotificationConfig${string}`>;

/** Serves and runs one agent's tasks on one node. */
export class Engine {
  readonly context: EngineContext;
  readonly service: TaskService;
  readonly health: StoreHealth;
  private isAccepting = false;
  private resolveStarted = () => {};
  /** Resolves once this node has its lease, or has begun to drain. */
  private readonly started = new Promise<void>((resolve) => {
    this.resolveStarted = resolve;
  });

  constructor(options: EngineOptions) {
    this.context = createContext(options);
    this.health = options.store.database.health ?? new StoreHealth();
    this.service = this.createService();
  }

  get accepting(): boolean {
    return this.isAccepting;
  }

  /** Acquires the node's lease and starts the due tasks, including those that a dead node left behind. */
  async start(): Promise<void> {
    await this.context.lease.start();
    this.isAccepting = true;
    this.resolveStarted();
    await this.context.scheduler.start();
  }

  /** Stops accepting work, lets runs finish or hands them over, and ends streams so that clients reconnect elsewhere. */
  async drain(): Promise<void> {
    const { lease, ledger, log, runner, scheduler, settings, watchers } = this.context;
    this.isAccepting = false;
    this.resolveStarted();
    await runner.drain(settings.deadlines.drain);
    ledger.close();
    this.health.keepWaiting = false;
    watchers.close(drainingError());
    await scheduler.stop();
    await lease.stop().catch((err) => log.warn({ err }, "could not release this node's lease"));
  }

  private createService(): TaskService {
    const { context, health } = this;
    // The listeners open just before the node has its lease, so early requests wait for it.
    const afterStart = async () => {
      await this.started;
      if (!this.isAccepting) throw drainingError();
    };
    const whileAccepting =
      <Request, Response>(handler: Handler<Request, Response>, discard?: (late: Response) => void) =>
      (request: Request, call: CallContext) => {
        const handle = () => handler(context, request, call);
        return health.failFast(this.isAccepting ? handle : () => afterStart().then(handle), discard);
      };
    const close = (stream: EventStream) => stream.close();
    return {
      SendMessage: whileAccepting(sendMessage),
      SendStreamingMessage: whileAccepting(sendStreamingMessage, close),
      SubscribeToTask: whileAccepting(subscribeToTask, close),
      GetTask: (request, call) => health.failFastRead(() => getTask(context, request, call)),
      ListTasks: (request, call) => health.failFastRead(() => listTasks(context, request, call)),
      CancelTask: (request, call) => health.failFast(() => cancelTask(context, request, call)),
      async GetExtendedAgentCard(_, { session }) {
        await context.gate.permit(session, OPERATIONS.GetExtendedAgentCard.action);
        throw new A2AError("UNSUPPORTED_OPERATION", "This agent has no extended card");
      },
    };
  }
}

/** Builds the engine's parts. A callback may refer to a later part, since none is called during construction. */
function createContext(options: EngineOptions): EngineContext {
  const { store, clock, log, settings, secret } = options;
  const watchers = new Watchers({ store, log, node: () => lease.node });
  const lease: NodeLease = new NodeLease({
    store,
    log,
    duration: settings.cluster.lease,
    onLost() {
      runner.abandon();
      ledger.bufferChunks(lease.node);
    },
  });
  const ledger: Ledger = new Ledger({
    store,
    clock,
    secret: options.secret,
    push: options.push,
    observe(task, records) {
      if (task.paused && records.some(({ action }) => action === "task.pause")) logPause(log, task, task.paused);
      options.observe?.(task, records);
    },
    committed(commit) {
      watchers.committed(commit);
      if (!commit.task.node && !commit.task.outcome) scheduler.onTaskReleased(commit.task);
      if (mayAdvanceQueue(options.agent, commit.task)) scheduler.advanceQueue(commit.task);
    },
  });
  ledger.bufferChunks(lease.node);
  const shown = (task: TaskRecord) => recordQuestionSeen({ ledger }, task);
  const streams = new Streams({ watchers, store, limits: settings.limits, links: options.files, shown });
  const wakeAt = (time: number): void => scheduler.wakeAt(time);
  const context = {
    ...options,
    hash: secret.hasher("engine"),
    watchers,
    lease,
    ledger,
    locks: new Locks(),
    scheduler: { wakeAt },
  };
  const runner: Runner = new Runner(context, () => scheduler.capacityFreed());
  const scheduler = new Scheduler(context, runner, streams);
  return { ...context, streams, runner, scheduler };
}

function logPause(log: Logger, { id, skill }: TaskRecord, { reason, call, problem }: Paused): void {
  log.error({ task: id, skill, reason, call }, `a task is paused. ${problem}. ${PAUSE_REASONS[reason].remedy}`);
}
