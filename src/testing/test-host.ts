import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pino } from "pino";
import type { Agent } from "../agent/agent.js";
import { type Config, parseConfig, type ServerConfig } from "../config/index.js";
import { Addresses } from "../deployment/addresses.js";
import { type Deployment, openDeployment } from "../deployment/deployment.js";
import type { Egress } from "../egress/index.js";
import { startQueued, takesTurns } from "../engine/conversation/queue.js";
import { A2AError } from "../protocol/errors.js";
import { createHost, type Host } from "../server/host.js";
import type { Database, Write } from "../store/database.js";
import { PeerStubs, type StandIn } from "./peer-stubs.js";
import { type ToolStandIn, ToolStubs } from "./tool-stubs.js";

export interface TestOptions {
  /** Keys of legate.yaml, such as `policy` or `deadlines`. `store` defaults to a new temporary SQLite store. */
  config?: ServerConfig;
  /** Functions that answer in place of peers, by the peers' names. */
  peers?: Record<string, StandIn>;
  /** Functions that answer in place of MCP tools, each named as `server.tool`. */
  tools?: Record<string, ToolStandIn>;
  /** Replays the handler from the top after every named call, to expose code that is unsafe to replay. Default: on. */
  replay?: boolean;
  /** The clock's starting time. The clock moves only when the test calls `advance`. */
  now?: Date | number;
  /** @internal Whether a run stays in memory when its task parks. */
  keepsRun?(): boolean;
  /** @internal Milliseconds of real time after which a run that has stalled is paused. */
  stall?: number;
}

/** One line of the server's log, as pino writes it. */
export interface LogRecord {
  level: number;
  msg: string;
  errorId?: string;
  err?: { message: string; stack?: string };
  [field: string]: unknown;
}

/** When the server crashes: before or after its `commit`th commit that changes a task, counted from 1. */
export interface CrashPoint {
  commit: number;
  when: "before" | "after";
}

interface ServerState {
  dead: boolean;
  /** The unwrapped database, which still accepts writes after the simulated crash. */
  database?: Database;
}

const BLOCKED_MS = 50;
const STALL_MS = 1000;

const changesTask = (write: Write) =>
  write.some((change) => "statement" in change && change.statement.table === "tasks");

/** Runs a real host on a real store, with no listener, a manual clock and simulated crashes. */
export class TestHost {
  readonly logs: LogRecord[] = [];
  /** The tasks that the test has started, each with a function that refreshes its `TestTask`. */
  readonly tasks = new Map<string, () => Promise<void>>();
  now: number;
  commits = 0;
  crashed = false;
  private readonly folder: string;
  private readonly config: Config;
  private readonly peerStubs: PeerStubs;
  private readonly tools: ToolStubs;
  private node: { host: Host; deployment: Deployment; life: ServerState } | undefined;
  private recovery: Promise<void> | undefined;
  /** Each aborts the pending calls of a run that was dropped to force a replay or to simulate a crash. */
  private readonly dropped: (() => void)[] = [];

  constructor(
    public agent: Agent,
    private readonly options: TestOptions,
    private readonly crashAt?: CrashPoint,
  ) {
    this.now = Number(options.now ?? Date.now());
    this.peerStubs = new PeerStubs(options.peers ?? {});
    this.tools = new ToolStubs(options.tools ?? {});
    const logger = pino({}, { write: (line) => this.logs.push(JSON.parse(line)) });
    this.folder = mkdtempSync(join(tmpdir(), "legate-test-"));
    try {
      const store = `sqlite:${join(this.folder, "legate.db")}`;
      const config = parseConfig({
        store,
        logger,
        ...options.config,
        peers: this.peerStubs.configure(options.config?.peers),
        mcp: this.tools.configure(options.config?.mcp),
      });
      // Callers need no credentials here, so no issuer is ever contacted.
      const auth = parseConfig({ auth: { authenticate: () => undefined } }).auth;
      this.config = { ...config, auth, deadlines: { ...config.deadlines, drain: 0 } };
    } catch (error) {
      rmSync(this.folder, { recursive: true });
      throw error;
    }
  }

  async open(): Promise<void> {
    const state: ServerState = { dead: false };
    const intercept = (database: Database) => this.wrapDatabase(database, state);
    const interceptEgress = (egress: Egress) => this.tools.intercept(this.peerStubs.intercept(egress));
    const deployment = await openDeployment(this.config, { serving: true, intercept, interceptEgress });
    const addresses = new Addresses(this.config);
    addresses.bind({ url: "https://agent.test", grpcAddress: undefined });
    const { replay = true, keepsRun = () => false } = this.options;
    const testing = { replay, keepsRun, dropped: (abort: () => void) => void this.dropped.push(abort) };
    const hooks = { clock: { now: () => this.now }, testing };
    const host = await createHost(this.agent, deployment, addresses, hooks).catch(async (error) => {
      await deployment.close();
      throw error;
    });
    this.node = { host, deployment, life: state };
    await host.start();
  }

  /** Runs `work` on the server. If the server crashes meanwhile, retries it on the next one, as a real caller would. */
  async use<T>(work: (host: Host, isRetry: boolean) => Promise<T>, isRetry = false): Promise<T> {
    await this.recovery;
    const { node } = this;
    if (!node) throw new Error("This test agent has been closed");
    const [attempt] = await Promise.allSettled([work(node.host, isRetry)]);
    if (node.life.dead) return this.use(work, true);
    if (attempt.status === "rejected") throw attempt.reason;
    return attempt.value;
  }

  /** Like `use`, but ignores the error `code` on a retry, where it means that the first attempt was committed. */
  async useOnce(codes: A2AError["code"] | A2AError["code"][], work: (host: Host) => Promise<unknown>): Promise<void> {
    await this.use((host, isRetry) =>
      work(host).catch((error) => {
        if (!(isRetry && error instanceof A2AError && [codes].flat().includes(error.code))) throw error;
      }),
    );
  }

  /** Whether the task has ended, or is waiting for something that only the test can provide. */
  async isSettled(id: string): Promise<boolean> {
    const task = await this.use(async ({ engine: { context } }) => {
      // A queued task whose turn has come is about to run, so it must not look settled.
      if (takesTurns(context.agent)) await startQueued(context);
      return context.store.log.record(id);
    });
    if (!task || task.outcome) return true;
    return !task.node && (task.dueAt ?? 0) > this.now;
  }

  /**
   * The tasks that are settled now, and that the test's next action may wake. Running tasks are left out: the test itself
   * may be blocking their handlers, so waiting for them could hang.
   */
  async resting(): Promise<string[]> {
    const ids: string[] = [];
    for (const id of this.tasks.keys()) if (await this.isSettled(id)) ids.push(id);
    return ids;
  }

  /** Waits until these tasks are settled, then refreshes every `TestTask`. */
  async settle(ids: Iterable<string>): Promise<void> {
    for (const id of ids) {
      let [commits, since] = [this.commits, performance.now()];
      while (!(await this.isSettled(id))) {
        await sleep(1);
        if (commits !== this.commits) [commits, since] = [this.commits, performance.now()];
        else await this.unblock(performance.now() - since);
      }
    }
    for (const refresh of this.tasks.values()) await refresh();
  }

  /** Stops the server as `kill -9` would, and starts another on the same store. */
  crash(): Promise<void> {
    this.recovery = this.kill().then(() => this.open());
    // The next call of `use` reports a failure.
    this.recovery.catch(() => {});
    return this.recovery;
  }

  async close(): Promise<void> {
    await this.recovery?.catch(() => {});
    const killed = this.kill();
    // Makes a pending `use` throw, instead of retrying on the dead server.
    this.node = undefined;
    await killed;
    for (const abort of this.dropped.splice(0)) abort();
    rmSync(this.folder, { recursive: true, force: true });
  }

  /**
   * Called when nothing has been committed for `idle` milliseconds. A handler may be waiting for a lock that a dropped
   * run still holds, and the engine's own timers do not fire while its clock is stopped.
   */
  private async unblock(idle: number): Promise<void> {
    if (idle < BLOCKED_MS) return;
    for (const abort of this.dropped.splice(0)) abort();
    await this.use(async ({ engine: { context } }) => {
      if (idle >= (this.options.stall ?? STALL_MS)) context.runner.endStalls();
      await context.scheduler.pass({ sweep: true });
    });
  }

  private async kill(): Promise<void> {
    const { node } = this;
    if (!node || node.life.dead) return;
    node.life.dead = true;
    const { lease, runner, store } = node.host.engine.context;
    runner.abandon();
    const logged = this.logs.length;
    // Every write fails during this drain. A killed process would log nothing, so those errors are removed below.
    await node.host.drain().catch(() => {});
    await node.deployment.commits.idle();
    // Releases the lease, so that the next server need not wait for it to expire.
    await node.life.database?.commit([[store.work.leave(lease.node)]]);
    await node.deployment.close();
    this.logs.length = logged;
  }

  /** Wraps the database for one server: counts its commits, crashes at the chosen one, and rejects all later ones. */
  private wrapDatabase(database: Database, state: ServerState): Database {
    const commit: Database["commit"] = async (batch) => {
      if (state.dead) throw new Error("The server has stopped");
      if (!batch.some(changesTask) || ++this.commits !== this.crashAt?.commit) return database.commit(batch);
      if (this.crashAt.when === "after") await database.commit(batch);
      this.crashed = true;
      void this.crash();
      throw new Error("The server has stopped");
    };
    state.database = database;
    return new Proxy(database, {
      get(target, name) {
        const member = name === "commit" ? commit : Reflect.get(target, name);
        return typeof member === "function" ? member.bind(target) : member;
      },
    });
  }
}
