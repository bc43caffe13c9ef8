/** A chat is one A2A context. The server holds its tasks and replies, so the context's id is enough to open it again. */
import type { ChatReplies } from "#built/admin/console/replies.js";
import { findQuestionId, withQuestion } from "../../../src/protocol/questions.js";
import { isTerminal } from "../../../src/protocol/states.js";
import type { Message, Part, Task } from "../../../src/protocol/types.js";
import { ApiError, api, path, withQuery } from "../api.js";
import { Turn } from "./transcript.js";
import { Wire } from "./wire.js";

const RECONNECT_MS = 1000;

/** `crypto.randomUUID` is missing on plain HTTP. */
export const randomId = (): string =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");

export const isOpen = ({ status }: Turn): boolean => status !== undefined && !isTerminal(status.state);

const isTemporary = (error: unknown) =>
  !(error instanceof ApiError) || error.status === 0 || error.status === 429 || error.status >= 500;

export class Conversation {
  readonly turns: Turn[] = [];
  readonly wire: Wire;
  loaded = false;
  /** Why the transcript may be out of date. */
  problem: Error | undefined;
  private readonly closed = new AbortController();
  private readonly readers = new Map<Turn, AbortController>();
  /** A message that the server may have received. Sent again, it keeps its id and so starts no second task. */
  private unconfirmed: { content: string; messageId: string } | undefined;

  constructor(
    private readonly contextId: string,
    private readonly changed: () => void,
  ) {
    this.wire = new Wire(changed);
  }

  /** Reads the chat's turns, and follows the tasks that have not ended. */
  async open(): Promise<void> {
    const { signal } = this.closed;
    await this.repeat(signal, async () => {
      const tasks: Task[] = [];
      let pageToken: string | undefined;
      do {
        const target = withQuery("tasks", { contextId: this.contextId, includeArtifacts: true, pageToken });
        const page = await this.wire.json<{ tasks?: Task[]; nextPageToken?: string }>(target, { signal });
        tasks.push(...(page.tasks ?? []));
        pageToken = page.nextPageToken;
      } while (pageToken);
      const { replies } = await api.get<ChatReplies>("console/replies", { contextId: this.contextId }, signal);
      const stored = [
        ...tasks.map((task) => ({ id: task.id, events: [{ task }] })),
        ...replies.map(({ message, answer }) => ({ id: answer.messageId, events: [{ message }, { message: answer }] })),
      ];
      // The ids of tasks and of answers sort by the time at which they were made.
      for (const { events } of stored.sort((a, b) => (a.id < b.id ? -1 : 1))) {
        const turn = new Turn();
        for (const event of events) turn.apply(event);
        this.turns.push(turn);
        void this.follow(turn, this.replaceReader(turn));
      }
      return "done";
    });
    this.loaded = true;
    this.changed();
  }

  close(): void {
    this.closed.abort();
  }

  /** Starts a turn, or adds to the given one. Resolves once the server has accepted the message. */
  say(part: Part, skillId: string, turn = new Turn()): Promise<void> {
    const { taskId } = turn;
    const content = JSON.stringify([part, skillId, taskId]);
    if (this.unconfirmed?.content !== content) this.unconfirmed = { content, messageId: randomId() };
    const message: Message = {
      messageId: this.unconfirmed.messageId,
      contextId: this.contextId,
      taskId,
      role: "ROLE_USER",
      parts: [part],
      metadata: withQuestion(findQuestionId(turn.status), taskId ? undefined : { skillId }),
    };
    const signal = this.replaceReader(turn);
    return new Promise((accepted, refused) => {
      this.wire
        .stream("message:stream", { body: { message }, signal }, (event) => {
          if (this.unconfirmed?.messageId === message.messageId) this.unconfirmed = undefined;
          if (!this.turns.includes(turn)) this.turns.push(turn);
          turn.addMessage(message);
          turn.apply(event);
          accepted();
        })
        .then(() => refused(new Error("The server closed the connection without an answer.")), refused)
        .then(() => this.follow(turn, signal));
    });
  }

  /** The task's reader reports the result. */
  async cancel({ taskId = "" }: Turn): Promise<void> {
    await this.wire.json(path`tasks/${taskId}:cancel`, { body: {}, signal: this.closed.signal });
  }

  /** A turn has one reader at a time, or appended text would be added twice. */
  private replaceReader(turn: Turn): AbortSignal {
    const reader = new AbortController();
    this.readers.get(turn)?.abort();
    this.readers.set(turn, reader);
    return AbortSignal.any([reader.signal, this.closed.signal]);
  }

  private async follow(turn: Turn, signal: AbortSignal): Promise<void> {
    if (!isOpen(turn)) return;
    const target = path`tasks/${turn.taskId ?? ""}`;
    await this.repeat(signal, async () => {
      try {
        await this.wire.stream(`${target}:subscribe`, { signal }, (event) => {
          this.problem = undefined;
          turn.apply(event);
        });
      } catch (error) {
        if (isTemporary(error)) throw error;
        // A task that has ended cannot be subscribed to.
        turn.apply({ task: await this.wire.json<Task>(target, { signal }) });
      }
      return isOpen(turn) ? "again" : "done";
    });
  }

  /** Runs `attempt` until it is done, or fails in a way that waiting will not fix. */
  private async repeat(signal: AbortSignal, attempt: () => Promise<"done" | "again">): Promise<void> {
    while (!signal.aborted) {
      try {
        const outcome = await attempt();
        this.problem = undefined;
        if (outcome === "done") return;
      } catch (error) {
        if (signal.aborted) return;
        this.problem = isTemporary(error) ? new Error("The connection was lost. Reconnecting…") : (error as Error);
        if (!isTemporary(error)) return;
      } finally {
        this.changed();
      }
      await new Promise((resume) => setTimeout(resume, RECONNECT_MS));
    }
  }
}
