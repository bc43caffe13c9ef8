import type { Caller } from "../agent/caller.js";
import type { Evidence, Outcome } from "../agent/effect.js";
import { resultOf } from "../client/result.js";
import type { EngineContext } from "../engine/context.js";
import { approve, deny } from "../engine/decisions/approvals.js";
import { supplyCredential } from "../engine/decisions/credentials.js";
import { type PendingApproval, toPendingApproval } from "../engine/decisions/pending-approvals.js";
import { retryTask } from "../engine/retry/retry.js";
import { toWireTask } from "../engine/wire-task.js";
import type { Session } from "../gate/session.js";
import type { Json, JsonObject, Task, TaskState } from "../protocol/types.js";
import { readApproval, withActivity } from "../store/pending-approvals.js";
import type { Paused, TaskRecord } from "../store/task-record.js";
import { createTestSession, sendMessage } from "./send.js";
import type { LogRecord, TestHost } from "./test-host.js";

interface LegateTaskMetadata {
  outcome?: Outcome;
  effects?: Evidence[];
  errorId?: string;
  question?: string;
  approval?: { id: string };
  credential?: { name: string };
}

/** A task under test. Each action resolves, with the fields updated, once the task has ended or is waiting again. */
export class TestTask {
  readonly id: string;
  state!: TaskState;
  /** How the task ended, or `undefined` until then. */
  outcome: Outcome | undefined;
  /** The text of the task's artifacts, joined by newlines. */
  text = "";
  /** The first data part of the task's artifacts. */
  data: Json | undefined;
  /** The status message: the question that the task is asking, or why it failed. */
  statusText = "";
  effects: Evidence[] = [];
  /** Why the task is paused, as an operator would see it. */
  paused: Paused | undefined;
  /** The pending approval, as an approver would see it. */
  approval: PendingApproval | undefined;
  /** The error that the handler threw. A real caller never sees it. */
  error: LogRecord["err"];
  /** The whole A2A task. */
  task: Task;
  readonly #stage: TestHost;
  readonly #owner: Session;

  private constructor(testHost: TestHost, owner: Session, task: Task) {
    this.#stage = testHost;
    this.#owner = owner;
    this.id = task.id;
    this.task = task;
  }

  /** @internal */
  static async follow(testHost: TestHost, owner: Session, task: Task): Promise<TestTask> {
    const followed = new TestTask(testHost, owner, task);
    const earlier = testHost.tasks.get(task.id);
    testHost.tasks.set(task.id, () => followed.#refresh().then(earlier));
    await followed.#refresh();
    return followed;
  }

  /** Waits until the task has ended or is waiting. */
  async settled(): Promise<this> {
    await this.#stage.settle([this.id]);
    return this;
  }

  /** Answers the question that the task is asking with `task.ask`. */
  answer(input: unknown): Promise<this> {
    const { question } = this.#legate;
    const metadata = question === undefined ? undefined : { legate: { question } };
    return this.#act(() => sendMessage(this.#stage, this.#owner, input, { taskId: this.id, metadata }));
  }

  /** Sends the task a message that names no question, as for a skill with `inbox: true`. */
  send(input: unknown): Promise<this> {
    return this.#act(() => sendMessage(this.#stage, this.#owner, input, { taskId: this.id }));
  }

  /**
   * Approves the pending approval, as one person. `by` defaults to an approver in the task's tenant who has not voted yet.
   * `args` edits the arguments, or agrees to another approver's edit.
   */
  approve({ by, args }: { by?: Partial<Caller>; args?: JsonObject } = {}): Promise<this> {
    return this.#act(() => this.#decide(by, (engine, approver, id) => approve(engine, approver, { id, args })));
  }

  /** Denies the pending approval. `by` defaults to an approver in the task's tenant. */
  deny({ reason, by }: { reason?: string; by?: Partial<Caller> } = {}): Promise<this> {
    return this.#act(() => this.#decide(by, (engine, approver, id) => deny(engine, approver, { id, reason })));
  }

  /** Supplies the credential that `task.credential` is waiting for, or the confirmation code that a sign-in showed. */
  supply(credential: string | { code: string }): Promise<this> {
    return this.#act(() => {
      const name = this.#legate.credential?.name;
      if (name === undefined) throw this.#notWaiting("a credential");
      const supplied = { taskId: this.id, name, ...(typeof credential === "string" ? { credential } : credential) };
      return this.#stage.useOnce("NOT_FOUND", ({ engine }) => supplyCredential(engine.context, this.#owner, supplied));
    });
  }

  /** Cancels the task, as its owner. */
  cancel(): Promise<this> {
    const call = { session: this.#owner, extensions: [] };
    return this.#act(() => this.#stage.use(({ service }) => service.CancelTask({ id: this.id }, call)));
  }

  /** Retries the failed task, as an operator, and returns the new task. Rejects with the reason if it cannot be retried. */
  async retry(): Promise<TestTask> {
    const by = createTestSession({ agent: "operator", tenant: this.#owner.caller.tenant, scopes: ["legate.admin"] });
    const read = () => this.#stage.use(({ engine }) => engine.context.store.log.record(this.id) as Promise<TaskRecord>);
    await this.#stage.useOnce("CONFLICT", async ({ engine }) => retryTask(engine.context, await read(), { by }));
    const { retriedAs } = await read();
    if (retriedAs === undefined) return this;
    return (await TestTask.follow(this.#stage, this.#owner, { ...this.task, id: retriedAs })).settled();
  }

  async #act(action: () => Promise<unknown>): Promise<this> {
    // A crash may correctly end a task as `unknown`. The scenario's remaining actions on it are then skipped.
    if (this.#stage.crashed && this.outcome === "unknown") return this;
    const resting = await this.#stage.resting();
    await action();
    // The end of this task can start another that is queued behind it.
    await this.#stage.settle([this.id, ...resting]);
    return this;
  }

  #decide(
    by: Partial<Caller> | undefined,
    decide: (engine: EngineContext, approver: Session, id: string) => Promise<unknown>,
  ) {
    const id = this.#legate.approval?.id;
    if (id === undefined) throw this.#notWaiting("an approval");
    const { tenant } = this.#owner.caller;
    let agent = "approver";
    for (let number = 2; this.approval?.votes.some((vote) => vote.agent === agent); number++)
      agent = `approver-${number}`;
    const approver = createTestSession({ agent, tenant, scopes: ["legate.approve"], ...by });
    return this.#stage.useOnce(["NOT_FOUND", "CONFLICT"], ({ engine }) => decide(engine.context, approver, id));
  }

  #notWaiting(what: string): Error {
    const why = this.paused?.problem ?? this.error?.message ?? this.statusText;
    return new Error(`The task is not waiting for ${what}. It is in ${this.state}${why && `: ${why}`}`);
  }

  get #legate(): LegateTaskMetadata {
    return this.task.metadata?.legate as LegateTaskMetadata;
  }

  /** Reads the store directly, so that inspecting a task does not count against policy or quotas. */
  async #refresh(): Promise<void> {
    // An ended task changes only when an operator resolves an `unknown` outcome.
    if (this.outcome !== undefined && this.outcome !== "unknown") return;
    return this.#stage.use(async ({ engine }) => {
      const { agent, store } = engine.context;
      const stored = await store.owned.get(this.#owner.owner, this.id);
      if (!stored) return;
      this.task = JSON.parse(JSON.stringify(toWireTask(stored.task, stored.entries, undefined, engine.context.files)));
      const { state, text, data, statusText } = resultOf({ task: this.task });
      const { outcome, effects = [], errorId, approval } = this.#legate;
      const { tenant } = this.#owner.caller;
      const request = approval && (await readApproval(store.database, { tenant, agent: agent.name }, approval.id));
      const [pending] = request ? (await withActivity(store.database, [request])).map(toPendingApproval) : [];
      const error = errorId && this.#stage.logs.find((record) => record.errorId === errorId)?.err;
      const { paused } = stored.task;
      Object.assign(this, { state, text, data, statusText, outcome, effects, approval: pending, error, paused });
    });
  }
}
