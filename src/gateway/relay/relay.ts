/**
 * One run of a task whose work is done by a remote agent. Unlike a handler, it is never replayed. It loads its stored
 * state, forwards the owner's next message or reattaches, and copies events until the remote task ends or waits.
 */
import { setTimeout as sleep } from "node:timers/promises";
import { retryDelay } from "../../client/time.js";
import { logFailure } from "../../engine/run/failure.js";
import { holds } from "../../engine/run/fence.js";
import { Halt, never } from "../../engine/run/halt.js";
import type { Run } from "../../engine/run/run.js";
import type { Watcher } from "../../engine/watchers.js";
import type { Message, Task, TaskStatus } from "../../protocol/types.js";
import { Listener } from "./listener.js";
import { Mirror } from "./mirror.js";
import { hasLinks, messageIdOf, outgoing, remoteIdsOf } from "./outgoing.js";
import { type Events, RelayError, type Remote, Undelivered } from "./remote.js";
import { Standing } from "./standing.js";
import { markOf, type Said } from "./state.js";
import { cleared } from "./turn.js";

/** How long a cancel waits for the agent to report the id of the task that it is creating. */
const NAMING_MS = 10_000;

export class Relay {
  private readonly standing: Standing;
  private readonly mirror: Mirror;
  private readonly listener: Listener;

  constructor(
    private readonly run: Run,
    private readonly remote: Remote,
  ) {
    this.standing = new Standing(run);
    this.mirror = new Mirror(run, remote);
    this.listener = new Listener(run, { standing: this.standing, mirror: this.mirror, remote, local: !remote.attach });
  }

  /** Never settles, because the relay ends or parks the task with its own commits. */
  async start(first: Message): Promise<never> {
    const { run, standing } = this;
    if (run.over) return never();
    this.watch();
    try {
      if (run.stopping) return never();
      if (standing.begun) await run.confirmLease().then(() => this.sendFirstTime(first));
      else await (standing.state.turn === 0 ? this.take(1, first) : this.resume());
    } catch (error) {
      this.failed(error);
    }
    return never();
  }

  private async resume(): Promise<void> {
    const { phase, wait } = this.standing.state;
    await this.mirror.recall();
    if (phase !== "waiting" || !wait) return this.recover();
    if (this.run.task.messages > wait.heard && (await this.stillWaits(wait.said))) return this.take(wait.heard + 1);
    return this.listener.follow(this.attached() ?? onlyStatus(wait.said), { sent: false });
  }

  /** If a sign-in has completed at the agent, a message would be rejected or taken as answering a later question. */
  private async stillWaits({ state }: Said): Promise<boolean> {
    if (state !== "TASK_STATE_AUTH_REQUIRED") return true;
    const remote = await this.look();
    return !remote || remote.status.state === state;
  }

  /** Authorizes and forwards one of the owner's messages, for the first time. */
  private async take(turn: number, given?: Message): Promise<void> {
    const { run, standing } = this;
    const message = given ?? (await this.message(turn));
    // The previous message's effect is still open if the remote task stopped for a sign-in.
    if (turn > 1) await standing.settle("happened");
    const clear = () => (run.task.effect === "read" ? undefined : cleared(run, turn, message));
    let effect = await clear();
    let ready = message;
    if (hasLinks(message)) {
      ready = await this.withFiles(message);
      // Authorize again: the caller controls how long the download takes, and may have been blocked meanwhile.
      effect = await clear();
    }
    await standing.begin(turn, effect);
    return this.sendFirstTime(ready);
  }

  /** A rejection proves that nothing happened only on the first attempt, since an earlier attempt may have arrived. */
  private async sendFirstTime(message: Message): Promise<void> {
    try {
      await this.send(message);
    } catch (error) {
      if (error instanceof Undelivered) await this.standing.settle("not_happened");
      throw error;
    }
  }

  /** Recovers from an interrupted run. Reattaches if the message arrived, and otherwise resends it if that is safe. */
  private async recover(): Promise<void> {
    const { run, remote } = this;
    const { phase, turn } = this.standing.state;
    const message = await this.message(turn);
    const id = messageIdOf(run, message, turn);
    const arrived = phase === "following" || (await this.look())?.history?.some(({ messageId }) => messageId === id);
    const events = arrived && this.attached();
    if (events) return this.pastQuestion().then(() => this.listener.follow(events, { sent: false }));
    if (run.task.effect !== "read" && !(await remote.repeatsSafely?.(this.listener.abort.signal)))
      throw new RelayError("The server stopped while the agent had the message, which cannot safely be sent again");
    const ready = await this.withFiles(message);
    await run.confirmLease();
    return this.send(ready);
  }

  private async withFiles(message: Message): Promise<Message> {
    return (await this.remote.withFiles?.(message, this.listener.abort.signal)) ?? message;
  }

  /** Polls until the agent stops showing the question that was just answered, so that the caller is not asked again. */
  private async pastQuestion(): Promise<void> {
    const { signal } = this.listener.abort;
    for (let looks = 0; this.answered !== undefined && this.isAnswered((await this.look())?.status); looks++)
      await sleep(retryDelay(looks), undefined, { signal });
  }

  /** Filters out the answered question when a broken stream reconnects to a Task that still shows it. */
  private async *withoutQuestion(events: Events): Events {
    let [opened, stale] = [false, false];
    for await (const event of events) {
      stale = opened && this.isAnswered(event.task?.status);
      if (stale) break;
      opened = true;
      yield event;
    }
    if (!stale) return;
    await this.pastQuestion();
    yield* this.attached() ?? [];
  }

  /** The `statusId` of the question that the current message answers. */
  private get answered(): string | undefined {
    return this.standing.state.wait?.said.mark;
  }

  private isAnswered(status: TaskStatus | undefined): boolean {
    return status?.state === "TASK_STATE_INPUT_REQUIRED" && markOf(status) === this.answered;
  }

  private async look(): Promise<Task | undefined> {
    for await (const { task } of this.attached() ?? []) return task;
    return undefined;
  }

  private async send(message: Message): Promise<void> {
    const { run } = this;
    const { state } = this.standing;
    const ids = message.referenceTaskIds;
    const references = ids?.length ? await run.hold(() => remoteIdsOf(run, ids)) : undefined;
    if (run.stopping || run.over) throw new Undelivered("The task was stopped");
    const turn = { signal: this.listener.abort.signal, state };
    const events = this.remote.send(outgoing(run, message, state, references), turn);
    const answers = this.answered !== undefined && this.remote.attach;
    return this.listener.follow(answers ? this.withoutQuestion(events) : events, { sent: true });
  }

  private attached(): Events | undefined {
    const { taskId } = this.standing.state;
    return taskId === undefined ? undefined : this.remote.attach?.(taskId, this.listener.abort.signal);
  }

  private message(turn: number): Promise<Message> {
    const { engine, task } = this.run;
    return this.run.hold(() => engine.store.log.message(task.id, turn)) as Promise<Message>;
  }

  private failed(error: unknown): void {
    const { run } = this;
    if (error instanceof Halt || run.stopping || run.over) return;
    const errorId = logFailure(run, error, "a relayed task failed");
    const text = error instanceof RelayError ? error.message : "The agent failed";
    run.stop({ as: "failed", text: `${text} (error id ${errorId})`, errorId });
  }

  /** Cancels the remote task when the local task is stopped. If the run only loses its lease, it just disconnects. */
  private watch(): void {
    const { run, standing } = this;
    const { calls, engine } = run;
    let canceling = false;
    run.onEnding(() => {
      canceling = !standing.left;
      if (canceling) void calls.perform("request", () => this.cancel(), { begun: true });
    });
    const over = () => {
      engine.watchers.remove(watcher);
      if (standing.left || canceling) return;
      if (watcher.task.outcome) void this.cancel();
      else this.listener.abort.abort();
    };
    const watcher: Watcher = { task: run.task, changed: () => holds(run, watcher.task) || over(), dismissed: over };
    engine.watchers.add(watcher);
  }

  private async cancel(): Promise<void> {
    const { listener, remote, run, standing } = this;
    const named = () => standing.state.taskId ?? (listener.opening && remote.taskId);
    if (listener.opening && named() === undefined)
      await Promise.race([listener.opening.catch(() => {}), sleep(NAMING_MS, undefined, { ref: false })]);
    listener.abort.abort();
    const taskId = named();
    const warn = (err: unknown) => run.engine.log.warn({ err, task: run.task.id }, "could not cancel a relayed task");
    if (taskId !== undefined) await remote.cancel(taskId).catch(warn);
  }
}

async function* onlyStatus({ state, message, metadata }: Said): Events {
  yield { statusUpdate: { taskId: "", contextId: "", status: { state, message: message as Message }, metadata } };
}
