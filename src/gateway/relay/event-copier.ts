/** Copies a remote task's events to the local task, until the remote task ends or waits for its caller. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Run } from "../../engine/run/run.js";
import { waitFor } from "../../engine/watch/wait-for.js";
import { isInterrupted, isTerminal } from "../../protocol/states.js";
import type { JsonObject, Message, StreamResponse, TaskStatus } from "../../protocol/types.js";
import { effectResult } from "./message-effect.js";
import type { OutputMirror } from "./mirror.js";
import type { RelayProgress } from "./progress.js";
import { RelayError, type Remote, type RemoteEvents } from "./remote.js";
import { showStatus, statusId } from "./state.js";

const WORKING = "TASK_STATE_WORKING";
const AUTH_REQUIRED = "TASK_STATE_AUTH_REQUIRED";
/** After a message is sent, how long an AUTH_REQUIRED status may be left over from before that message. */
const STALE_MS = 2000;

export class EventCopier {
  readonly abort = new AbortController();
  /** Settles with the first event. */
  firstEvent: Promise<unknown> | undefined;
  /** The remote task's latest status, and the metadata of the event that carried it. */
  private status: TaskStatus | undefined;
  private statusMetadata: JsonObject | undefined;
  /** Whether that status may be from before the message that was just sent. */
  private stale = false;
  private shown = "";

  /** `local` means that the agent runs in this process, so no later run could reattach to its work. */
  constructor(
    private readonly run: Run,
    private readonly parts: { progress: RelayProgress; mirror: OutputMirror; remote: Remote; local: boolean },
  ) {}

  private get authorizing(): boolean {
    return this.status?.state === AUTH_REQUIRED;
  }

  /**
   * Resolves when the task has ended or parked. A graceful shutdown waits for local work, for the first event after a
   * send, and for the rest of that stream if the remote agent needs it to stay open.
   */
  async follow(events: RemoteEvents, { sent }: { sent: boolean }): Promise<void> {
    const { calls } = this.run;
    const { local, remote } = this.parts;
    const iterator = events[Symbol.asyncIterator]();
    const perform = <T>(awaited: boolean, work: () => Promise<T>) =>
      awaited && !local ? calls.perform("request", work, { begun: true }) : work();
    const copyRest = async () => {
      for (let next = await this.next(iterator); next && !next.done; next = await this.next(iterator))
        await this.copy(next.value);
      await this.finish();
    };
    const copyAll = async () => {
      if (await perform(sent, () => this.copyFirst(iterator, sent))) return;
      await perform(sent && remote.needsStream === true, copyRest);
    };
    try {
      await calls.perform(local ? "request" : "read", copyAll, { begun: true });
    } finally {
      if (this.authorizing) this.abort.abort();
      iterator.return?.().catch(() => {});
    }
  }

  /** Returns the next event, or undefined to park for a sign-in. Local work parks only if its owner sends a message. */
  private next(iterator: AsyncIterator<StreamResponse>) {
    if (!this.authorizing) return iterator.next();
    if (this.parts.local) return Promise.race([iterator.next(), this.nextMessage()]);
    return this.stale ? Promise.race([iterator.next(), sleep(STALE_MS, undefined, { ref: false })]) : undefined;
  }

  /** Copies the first event. Returns true if it was a Message, which is the whole response. */
  private async copyFirst(iterator: AsyncIterator<StreamResponse>, sent: boolean): Promise<boolean> {
    const { progress } = this.parts;
    const firstEvent = iterator.next().then(({ done, value }) => {
      if (done) throw new RelayError("The agent sent no response");
      const update = value.statusUpdate ?? value.artifactUpdate;
      const taskId = value.task?.id ?? update?.taskId;
      if (taskId && progress.state.phase === "sending")
        progress.setRemoteTask(taskId, (value.task ?? update)?.contextId);
      return value as StreamResponse;
    });
    this.firstEvent = firstEvent;
    const first = await firstEvent;
    if (first.message) await this.copyMessage(first.message);
    // After an answer is sent, the opening Task may still show the old question.
    else await this.copy(first, sent && first.task !== undefined && progress.state.turn > 1);
    return first.message !== undefined;
  }

  private async copy({ task, statusUpdate, artifactUpdate, message }: StreamResponse, stale = false): Promise<void> {
    const { mirror, progress } = this.parts;
    const { signal } = this.abort;
    if (artifactUpdate) return mirror.artifact(artifactUpdate, signal);
    const { status = { state: WORKING, message }, metadata } = task ?? statusUpdate ?? {};
    if (task?.artifacts) await mirror.copySnapshot(task.artifacts, { last: isTerminal(status.state), signal });
    if (metadata) progress.metadata = { ...progress.metadata, ...metadata };
    this.status = status;
    this.statusMetadata = metadata;
    this.stale = stale;
    const stays = this.authorizing ? this.parts.local && !stale : !isInterrupted(status.state);
    if (stays && !isTerminal(status.state)) return this.show();
  }

  /** Relays a status that neither ends nor parks the task, unless it repeats the previous status. */
  private async show(): Promise<void> {
    const { abort, statusMetadata, run } = this;
    const { mirror, progress } = this.parts;
    const { message } = this.status as TaskStatus;
    const state = this.authorizing ? AUTH_REQUIRED : WORKING;
    if (state === WORKING && !message && !statusMetadata && run.task.state === WORKING) return;
    const shown = JSON.stringify([state, message, statusMetadata]);
    if (shown === this.shown) return;
    this.shown = shown;
    const said = await mirror.convertStatus({ state, message }, statusMetadata, abort.signal);
    return state === WORKING ? mirror.commit((task, now) => showStatus(task, now, said)) : progress.showSignIn(said);
  }

  /** Ends or parks the local task, according to the remote task's last status. */
  private async finish(): Promise<void> {
    const { status } = this;
    const { local, mirror, progress } = this.parts;
    if (!status || !(isTerminal(status.state) || isInterrupted(status.state)))
      throw new RelayError("The agent stopped before its task had ended");
    // A Task exposes only its latest status's metadata, so this status carries all the metadata received so far.
    const said = await mirror.convertStatus(status, progress.metadata, this.abort.signal);
    if (this.run.stopping) return;
    if (this.authorizing) return progress.awaitSignIn(said, { resumesItself: !local });
    return isTerminal(status.state)
      ? progress.end(said, effectResult(status.state, progress.metadata))
      : progress.ask({ ...said, mark: statusId(status) });
  }

  /** A Message completes the task, unless a remote task already exists. Then it counts as another question. */
  private async copyMessage(message: Message): Promise<void> {
    const { mirror, progress } = this.parts;
    const asks = progress.state.taskId !== undefined;
    const state = asks ? "TASK_STATE_INPUT_REQUIRED" : "TASK_STATE_COMPLETED";
    const said = await mirror.convertStatus({ state, message }, undefined, this.abort.signal);
    return asks ? progress.ask(said) : progress.end({ ...said, metadata: { legate: { reply: true } } }, "happened");
  }

  /** Resolves when the owner sends another message, or when this node no longer holds the task. */
  private async nextMessage(): Promise<undefined> {
    const { engine, task } = this.run;
    const { phase, wait } = this.parts.progress.state;
    const messageCount = phase === "waiting" && wait ? wait.heard : task.messages;
    const until = ({ messages, node }: typeof task) => messages > messageCount || node !== task.node;
    await waitFor(engine.watchers, task, { until }).catch(() => {});
  }
}
