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
import { createHost, type Host } from "../server/host.js";
import type { Database, Write } from "../store/database.js";
import { type StandIn, StandIns } from "./stand-ins.js";
import { type ToolStandIn, ToolStandIns } from "./tool-stand-ins.js";

export interface TestOptions {
  /** Keys of legate.yaml, such as `policy` or `deadlines`. The store is a new temporary one, unless it is given. */
  config?: ServerConfig;
  /** Functions that answer in place of peers, by the peers' names. */
  peers?: Record<string, StandIn>;
  /** Functions that answer in place of MCP tools, each named as `server.tool`. */
  tools?: Record<string, ToolStandIn>;
  /** Runs the handler again from the top after every named call. On by default. */
  replay?: boolean;
  /** Where the clock starts. It stands still until `advance` moves it. */
  now?: Date | number;
  /** @internal Says whether to keep the run of a task that has just parked. */
  keepsRun?(): boolean;
  /** @internal Milliseconds of real time after which a run that has stalled is paused. */
  stall?: number;
}

export interface LogRecord {
  level: number;
  msg: string;
  errorId?: string;
  err?: { message: string; stack?: string };
  [field: string]: unknown;
}

/** Where the server dies: at its `commit`th change to a task, counted from 1. */
export interface CrashPoint {
  commit: number;
  when: "before" | "after";
}

interface Life {
  dead: boolean;
  /** The database itself, which outlives the server's right to write. */
  database?: Database;
}

const BLOCKED_MS = 50;
const STALL_MS = 1000;

const changesTask = (write: Write) =>
  write.some((change) => "statement" in change && change.statement.table === "tasks");

/** A real host on a real store, with no listener, a clock that stands still, and a way to die. */
export class Stage {
  readonly logs: LogRecord[] = [];
  /** The tasks that the test has started, each with the function that reads it again. */
  readonly tasks = new Map<string, () => Promise<void>>();
  now: number;
  commits = 0;
  crashed = false;
  private readonly folder: string;
  private readonly config: Config;
  private readonly standIns: StandIns;
  private readonly tools: ToolStandIns;
  private node: { host: Host; deployment: Deployment; life: Life } | undefined;
  private recovery: Promise<void> | undefined;
  /** Each aborts the calls of a run that was cut off, only to replay its handler or to act out a crash. */
  private readonly dropped: (() => void)[] = [];

  constructor(
    public agent: Agent,
    private readonly options: TestOptions,
    private readonly crashAt?: CrashPoint,
  ) {
    this.now = Number(options.now ?? Date.now());
    this.standIns = new StandIns(options.peers ?? {});
    this.tools = new ToolStandIns(options.tools ?? {});
    const logger = pino({}, { write: (line) => this.logs.push(JSON.parse(line)) });
    this.folder = mkdtempSync(join(tmpdir(), "legate-test-"));
    try {
      const store = `sqlite:${join(this.folder, "legate.db")}`;
      const config = parseConfig({
        store,
        logger,
        ...options.config,
        peers: this.standIns.configure(options.config?.peers),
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
    const life: Life = { dead: false };
    const intercept = (database: Database) => this.mortal(database, life);
    const interceptEgress = (egress: Egress) => this.tools.before(this.standIns.before(egress));
    const deployment = await openDeployment(this.config, { serving: true, intercept, interceptEgress });
    const addresses = new Addresses(this.config);
    addresses.bind({ url: "https://agent.test", grpcAddress: undefined });
    const { replay = true, keepsRun = () => false } = this.options;
    const testing = { replay, keepsRun, dropped: (abort: () => void) => void this.dropped.push(abort) };
    const seams = { clock: { now: () => this.now }, testing };
    const host = await createHost(this.agent, deployment, addresses, seams).catch(async (error) => {
      await deployment.close();
      throw error;
    });
    this.node = { host, deployment, life };
    await host.start();
  }

  /** Does something on the server. If that dies meanwhile, it is done again on the next, as a real caller would. */
  async use<T>(work: (host: Host, again: boolean) => Promise<T>, again = false): Promise<T> {
    await this.recovery;
    const { node } = this;
    if (!node) throw new Error("This test agent has been closed");
    const [attempt] = await Promise.allSettled([work(node.host, again)]);
    if (node.life.dead) return this.use(work, true);
    if (attempt.status === "rejected") throw attempt.reason;
    return attempt.value;
  }

  /** Whether the task has ended, or waits for something that only the test can bring. */
  async isAtRest(id: string): Promise<boolean> {
    const task = await this.use(({ engine }) => engine.context.store.log.record(id));
    if (!task || task.outcome) return true;
    return !task.node && (task.dueAt ?? 0) > this.now;
  }

  /** Waits until these tasks are at rest, then reads every task again. */
  async rest(ids: Iterable<string>): Promise<void> {
    for (const id of ids) {
      let [commits, since] = [this.commits, performance.now()];
      while (!(await this.isAtRest(id))) {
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
    // Whoever uses the server next is told if that failed.
    this.recovery.catch(() => {});
    return this.recovery;
  }

  async close(): Promise<void> {
    await this.recovery?.catch(() => {});
    const killed = this.kill();
    // Whoever is still using the server must not try a dead one again.
    this.node = undefined;
    await killed;
    for (const abort of this.dropped.splice(0)) abort();
    rmSync(this.folder, { recursive: true, force: true });
  }

  /**
   * Nothing has been stored for `idle` milliseconds. A handler may be waiting for a lock that a dropped run still holds,
   * and the engine's own timers do not run while its clock stands still.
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
    // Nothing that a dead server tries gets through, and it would have told nobody so.
    await node.host.drain().catch(() => {});
    await node.deployment.commits.idle();
    // Its lease is ended for it, so that the next server need not wait for that.
    await node.life.database?.commit([[store.work.leave(lease.node)]]);
    await node.deployment.close();
    this.logs.length = logged;
  }

  /** The database as one server sees it. Its commits are counted, and none gets through once that server is dead. */
  private mortal(database: Database, life: Life): Database {
    const commit: Database["commit"] = async (batch) => {
      if (life.dead) throw new Error("The server has stopped");
      if (!batch.some(changesTask) || ++this.commits !== this.crashAt?.commit) return database.commit(batch);
      if (this.crashAt.when === "after") await database.commit(batch);
      this.crashed = true;
      void this.crash();
      throw new Error("The server has stopped");
    };
    life.database = database;
    return new Proxy(database, {
      get(target, name) {
        const member = name === "commit" ? commit : Reflect.get(target, name);
        return typeof member === "function" ? member.bind(target) : member;
      },
    });
  }
}
