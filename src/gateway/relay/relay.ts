/**
 * One run of a task whose work is done by a remote agent. Unlike a handler, it is never replayed. It loads its stored
 * state, forwards the owner's next message or reattaches, and copies events until the remote task ends or waits.
 */
import { setTimeout as sleep } from "node:timers/promises";
import { retryDelay } from "../../client/time.js";
import { logFailure } from "../../engine/run/failure.js";
import { holdsLease } from "../../engine/run/fence.js";
import { Halt, never } from "../../engine/run/halt.js";
import type { Run } from "../../engine/run/run.js";
import type { Watcher } from "../../engine/watch/watchers.js";
import type { Message, Task, TaskStatus } from "../../protocol/types.js";
import { EventCopier } from "./event-copier.js";
import { authorizeMessage } from "./message-effect.js";
import { OutputMirror } from "./mirror.js";
import { findRemoteIds, hasFileUrls, remoteMessageId, toRemoteMessage } from "./outgoing.js";
import { RelayProgress } from "./progress.js";
import { RelayError, type Remote, type RemoteEvents, UndeliveredError } from "./remote.js";
import { type RemoteStatus, statusId } from "./state.js";

/** How long a cancel waits for the agent to report the id of the task that it is creating. */
const TASK_ID_WAIT_MS = 10_000;

export class Relay {
  private readonly progress: RelayProgress;
  private readonly mirror: OutputMirror;
  private readonly copier: EventCopier;

  constructor(
    private readonly run: Run,
    private readonly remote: Remote,
  ) {
    this.progress = new RelayProgress(run);
    this.mirror = new OutputMirror(run, remote);
    this.copier = new EventCopier(run, { progress: this.progress, mirror: this.mirror, remote, local: !remote.attach });
  }

  /** Never settles, because the relay ends or parks the task with its own commits. */
  async start(first: Message): Promise<never> {
    const { run, progress } = this;
    if (run.hasLeft) return never();
    this.watch();
    try {
      if (run.stopping) return never();
      if (progress.begun) await run.confirmLease().then(() => this.sendFirstTime(first));
      else await (progress.state.turn === 0 ? this.forward(1, first) : this.resume());
    } catch (error) {
      this.fail(error);
    }
    return never();
  }

  private async resume(): Promise<void> {
    const { phase, wait } = this.progress.state;
    await this.mirror.loadArtifacts();
    if (phase !== "waiting" || !wait) return this.recover();
    if (this.run.task.messages > wait.heard && (await this.stillWaits(wait.said))) return this.forward(wait.heard + 1);
    return this.copier.follow(this.reattach() ?? onlyStatus(wait.said), { sent: false });
  }

  /** If a sign-in has completed at the agent, a message would be rejected or taken as answering a later question. */
  private async stillWaits({ state }: RemoteStatus): Promise<boolean> {
    if (state !== "TASK_STATE_AUTH_REQUIRED") return true;
    const remote = await this.fetchTask();
    return !remote || remote.status.state === state;
  }

  /** Authorizes and forwards one of the owner's messages, for the first time. */
  private async forward(turn: number, given?: Message): Promise<void> {
    const { run, progress } = this;
    const message = given ?? (await this.loadMessage(turn));
    // The previous message's effect is still open if the remote task stopped for a sign-in.
    if (turn > 1) await progress.settle("happened");
    const authorize = () => (run.task.effect === "read" ? undefined : authorizeMessage(run, turn, message));
    let effect = await authorize();
    let ready = message;
    if (hasFileUrls(message)) {
      ready = await this.withFiles(message);
      // Authorize again: the caller controls how long the download takes, and may have been blocked meanwhile.
      effect = await authorize();
    }
    await progress.begin(turn, effect);
    return this.sendFirstTime(ready);
  }

  /** A rejection proves that nothing happened only on the first attempt, since an earlier attempt may have arrived. */
  private async sendFirstTime(message: Message): Promise<void> {
    try {
      await this.send(message);
    } catch (error) {
      if (error instanceof UndeliveredError) await this.progress.settle("not_happened");
      throw error;
    }
  }

  /** Recovers from an interrupted run. Reattaches if the message arrived, and otherwise resends it if that is safe. */
  private async recover(): Promise<void> {
    const { run, remote } = this;
    const { phase, turn } = this.progress.state;
    const message = await this.loadMessage(turn);
    const id = remoteMessageId(run, message, turn);
    const arrived =
      phase === "following" || (await this.fetchTask())?.history?.some(({ messageId }) => messageId === id);
    const events = arrived && this.reattach();
    if (events) return this.waitPastQuestion().then(() => this.copier.follow(events, { sent: false }));
    if (run.task.effect !== "read" && !(await remote.repeatsSafely?.(this.copier.abort.signal)))
      throw new RelayError("The server stopped while the agent had the message, which cannot safely be sent again");
    const ready = await this.withFiles(message);
    await run.confirmLease();
    return this.send(ready);
  }

  private async withFiles(message: Message): Promise<Message> {
    return (await this.remote.withFiles?.(message, this.copier.abort.signal)) ?? message;
  }

  /** Polls until the agent stops showing the question that was just answered, so that the caller is not asked again. */
  private async waitPastQuestion(): Promise<void> {
    const { signal } = this.copier.abort;
    for (let polls = 0; this.answeredId !== undefined && this.isAnswered((await this.fetchTask())?.status); polls++)
      await sleep(retryDelay(polls), undefined, { signal });
  }

  /** Filters out the answered question when a broken stream reconnects to a Task that still shows it. */
  private async *withoutQuestion(events: RemoteEvents): RemoteEvents {
    let [opened, stale] = [false, false];
    for await (const event of events) {
      stale = opened && this.isAnswered(event.task?.status);
      if (stale) break;
      opened = true;
      yield event;
    }
    if (!stale) return;
    await this.waitPastQuestion();
    yield* this.reattach() ?? [];
  }

  /** The `statusId` of the question that the current message answers. */
  private get answeredId(): string | undefined {
    return this.progress.state.wait?.said.mark;
  }

  private isAnswered(status: TaskStatus | undefined): boolean {
    return status?.state === "TASK_STATE_INPUT_REQUIRED" && statusId(status) === this.answeredId;
  }

  private async fetchTask(): Promise<Task | undefined> {
    for await (const { task } of this.reattach() ?? []) return task;
    return undefined;
  }

  private async send(message: Message): Promise<void> {
    const { run } = this;
    const { state } = this.progress;
    const ids = message.referenceTaskIds;
    const references = ids?.length ? await run.hold(() => findRemoteIds(run, ids)) : undefined;
    if (run.stopping || run.hasLeft) throw new UndeliveredError("The task was stopped");
    const turn = { signal: this.copier.abort.signal, state };
    const events = this.remote.send(toRemoteMessage(run, message, state, references), turn);
    const answers = this.answeredId !== undefined && this.remote.attach;
    return this.copier.follow(answers ? this.withoutQuestion(events) : events, { sent: true });
  }

  private reattach(): RemoteEvents | undefined {
    const { taskId } = this.progress.state;
    return taskId === undefined ? undefined : this.remote.attach?.(taskId, this.copier.abort.signal);
  }

  private loadMessage(turn: number): Promise<Message> {
    const { engine, task } = this.run;
    return this.run.hold(() => engine.store.log.message(task, turn)) as Promise<Message>;
  }

  private fail(error: unknown): void {
    const { run } = this;
    if (error instanceof Halt || run.stopping || run.hasLeft || run.is("closing")) return;
    const errorId = logFailure(run, error, "a relayed task failed");
    const text = error instanceof RelayError ? error.message : "The agent failed";
    run.stop({ as: "failed", text: `${text} (error id ${errorId})`, errorId });
  }

  /** Cancels the remote task when the local task is stopped. If the run only loses its lease, it just disconnects. */
  private watch(): void {
    const { run, progress } = this;
    const { calls, engine } = run;
    let canceling = false;
    run.onEnding(() => {
      canceling = !progress.finished;
      if (canceling) void calls.perform("request", () => this.cancel(), { begun: true });
    });
    const over = () => {
      engine.watchers.remove(watcher);
      if (progress.finished || canceling) return;
      if (watcher.task.outcome) void this.cancel();
      else this.copier.abort.abort();
    };
    const watcher: Watcher = {
      task: run.task,
      changed: () => holdsLease(run, watcher.task) || over(),
      dismissed: over,
    };
    engine.watchers.add(watcher);
  }

  private async cancel(): Promise<void> {
    const { copier, remote, run, progress } = this;
    const knownId = () => progress.state.taskId ?? (copier.firstEvent && remote.taskId);
    if (copier.firstEvent && knownId() === undefined)
      await Promise.race([copier.firstEvent.catch(() => {}), sleep(TASK_ID_WAIT_MS, undefined, { ref: false })]);
    copier.abort.abort();
    const taskId = knownId();
    const warn = (err: unknown) => run.engine.log.warn({ err, task: run.task.id }, "could not cancel a relayed task");
    if (taskId !== undefined) await remote.cancel(taskId).catch(warn);
  }
}

async function* onlyStatus({ state, message, metadata }: RemoteStatus): RemoteEvents {
  yield { statusUpdate: { taskId: "", contextId: "", status: { state, message: message as Message }, metadata } };
}
