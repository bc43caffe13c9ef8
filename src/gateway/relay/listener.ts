/** Copies a remote task's events to the local task, until the remote task ends or waits for its caller. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Run } from "../../engine/run/run.js";
import { waitFor } from "../../engine/wait-for.js";
import { isInterrupted, isTerminal } from "../../protocol/states.js";
import type { JsonObject, Message, StreamResponse, TaskStatus } from "../../protocol/types.js";
import type { Mirror } from "./mirror.js";
import { type Events, RelayError, type Remote } from "./remote.js";
import type { Standing } from "./standing.js";
import { markOf, showing } from "./state.js";
import { resultOf } from "./turn.js";

const WORKING = "TASK_STATE_WORKING";
const AUTH_REQUIRED = "TASK_STATE_AUTH_REQUIRED";
/** After a message is sent, how long an AUTH_REQUIRED status may be left over from before that message. */
const STALE_MS = 2000;

export class Listener {
  readonly abort = new AbortController();
  /** Settles with the first event. */
  opening: Promise<unknown> | undefined;
  /** The remote task's latest status, and the metadata of the event that carried it. */
  private status: TaskStatus | undefined;
  private note: JsonObject | undefined;
  /** Whether that status may be from before the message that was just sent. */
  private stale = false;
  private shown = "";

  /** `local` means that the agent runs in this process, so no later run could reattach to its work. */
  constructor(
    private readonly run: Run,
    private readonly parts: { standing: Standing; mirror: Mirror; remote: Remote; local: boolean },
  ) {}

  private get authorizing(): boolean {
    return this.status?.state === AUTH_REQUIRED;
  }

  /**
   * Resolves when the task has ended or parked. A graceful shutdown waits for local work, for the first event after a
   * send, and for the rest of that stream if the remote agent needs it to stay open.
   */
  async follow(events: Events, { sent }: { sent: boolean }): Promise<void> {
    const { calls } = this.run;
    const { local, remote } = this.parts;
    const iterator = events[Symbol.asyncIterator]();
    const perform = <T>(awaited: boolean, work: () => Promise<T>) =>
      awaited && !local ? calls.perform("request", work, { begun: true }) : work();
    const copyRest = async () => {
      for (let next = await this.next(iterator); next && !next.done; next = await this.next(iterator))
        await this.copy(next.value);
      await this.rest();
    };
    const copyAll = async () => {
      if (await perform(sent, () => this.open(iterator, sent))) return;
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
    if (this.parts.local) return Promise.race([iterator.next(), this.spoken()]);
    return this.stale ? Promise.race([iterator.next(), sleep(STALE_MS, undefined, { ref: false })]) : undefined;
  }

  /** Copies the first event. Returns true if it was a Message, which is the whole response. */
  private async open(iterator: AsyncIterator<StreamResponse>, sent: boolean): Promise<boolean> {
    const { standing } = this.parts;
    const opening = iterator.next().then(({ done, value }) => {
      if (done) throw new RelayError("The agent sent no response");
      const update = value.statusUpdate ?? value.artifactUpdate;
      const taskId = value.task?.id ?? update?.taskId;
      if (taskId && standing.state.phase === "sending") standing.named(taskId, (value.task ?? update)?.contextId);
      return value as StreamResponse;
    });
    this.opening = opening;
    const first = await opening;
    if (first.message) await this.replied(first.message);
    // After an answer is sent, the opening Task may still show the old question.
    else await this.copy(first, sent && first.task !== undefined && standing.state.turn > 1);
    return first.message !== undefined;
  }

  private async copy({ task, statusUpdate, artifactUpdate, message }: StreamResponse, stale = false): Promise<void> {
    const { mirror, standing } = this.parts;
    const { signal } = this.abort;
    if (artifactUpdate) return mirror.artifact(artifactUpdate, signal);
    const { status = { state: WORKING, message }, metadata } = task ?? statusUpdate ?? {};
    if (task?.artifacts) await mirror.catchUp(task.artifacts, { last: isTerminal(status.state), signal });
    if (metadata) standing.metadata = { ...standing.metadata, ...metadata };
    this.status = status;
    this.note = metadata;
    this.stale = stale;
    const stays = this.authorizing ? this.parts.local && !stale : !isInterrupted(status.state);
    if (stays && !isTerminal(status.state)) return this.show();
  }

  /** Relays a status that neither ends nor parks the task, unless it repeats the previous status. */
  private async show(): Promise<void> {
    const { abort, note, run } = this;
    const { mirror, standing } = this.parts;
    const { message } = this.status as TaskStatus;
    const state = this.authorizing ? AUTH_REQUIRED : WORKING;
    if (state === WORKING && !message && !note && run.task.state === WORKING) return;
    const shown = JSON.stringify([state, message, note]);
    if (shown === this.shown) return;
    this.shown = shown;
    const said = await mirror.said({ state, message }, note, abort.signal);
    return state === WORKING ? mirror.commit((task, now) => showing(task, now, said)) : standing.authorize(said);
  }

  /** Ends or parks the local task, according to the remote task's last status. */
  private async rest(): Promise<void> {
    const { status } = this;
    const { local, mirror, standing } = this.parts;
    if (!status || !(isTerminal(status.state) || isInterrupted(status.state)))
      throw new RelayError("The agent stopped before its task had ended");
    // A Task exposes only its latest status's metadata, so this status carries all the metadata received so far.
    const said = await mirror.said(status, standing.metadata, this.abort.signal);
    if (this.run.stopping) return;
    if (this.authorizing) return standing.awaitSignIn(said, { resumesItself: !local });
    return isTerminal(status.state)
      ? standing.end(said, resultOf(status.state, standing.metadata))
      : standing.ask({ ...said, mark: markOf(status) });
  }

  /** A Message completes the task, unless a remote task already exists. Then it counts as another question. */
  private async replied(message: Message): Promise<void> {
    const { mirror, standing } = this.parts;
    const asks = standing.state.taskId !== undefined;
    const state = asks ? "TASK_STATE_INPUT_REQUIRED" : "TASK_STATE_COMPLETED";
    const said = await mirror.said({ state, message }, undefined, this.abort.signal);
    return asks ? standing.ask(said) : standing.end({ ...said, metadata: { legate: { reply: true } } }, "happened");
  }

  /** Resolves when the owner sends another message, or when this node no longer holds the task. */
  private async spoken(): Promise<undefined> {
    const { engine, task } = this.run;
    const { phase, wait } = this.parts.standing.state;
    const heard = phase === "waiting" && wait ? wait.heard : task.messages;
    const until = ({ messages, node }: typeof task) => messages > heard || node !== task.node;
    await waitFor(engine.watchers, task, { until }).catch(() => {});
  }
}
