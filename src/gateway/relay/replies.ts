/**
 * A relay always creates a task, even if the remote agent responds with only a Message. This wrapper returns that
 * Message instead of the task to a caller who waited for it, as the remote agent would have.
 */
import type { EngineContext } from "../../engine/context.js";
import type { EventStream, Service, StreamEvent } from "../../engine/service.js";
import { waitFor } from "../../engine/watch/wait-for.js";
import { isInterrupted, isTerminal } from "../../protocol/states.js";
import type { JsonObject, Message, Task } from "../../protocol/types.js";
import type { TaskRecord } from "../../store/task-record.js";

export function withReplies(service: Service, engine: EngineContext): Service {
  return {
    ...service,
    async SendMessage(request, call) {
      const response = await service.SendMessage(request, call);
      const message = findReply(response.task);
      return message ? { message } : response;
    },
    async SendStreamingMessage(request, call) {
      const events = await service.SendStreamingMessage(request, call);
      return request.message.taskId || call.lastEventId !== undefined ? events : new ReplyStream(events, engine);
    },
  };
}

function findReply({ status, metadata }: Partial<Pick<Task, "status" | "metadata">> = {}): Message | undefined {
  if (!status?.message || !(metadata?.legate as JsonObject | undefined)?.reply) return undefined;
  const { taskId: _, ...message } = status.message;
  return message;
}

/** Whether it is known yet if the caller should get a task or a Message. */
const isDecided = ({ remote, state }: TaskRecord) => remote === true || isTerminal(state) || isInterrupted(state);

/** A stream carries either a task's events or one Message, so the first Task is held back until it is known which. */
class ReplyStream implements EventStream {
  readonly position: number;
  private opened = false;
  private closed = false;
  private stopWaiting: (() => void) | undefined;

  constructor(
    private readonly events: EventStream,
    private readonly engine: EngineContext,
  ) {
    this.position = events.position;
  }

  next(): Promise<StreamEvent[] | undefined> {
    if (this.opened) return this.events.next();
    this.opened = true;
    return this.open();
  }

  close(): void {
    this.closed = true;
    this.stopWaiting?.();
    this.events.close();
  }

  private async open(): Promise<StreamEvent[] | undefined> {
    let held = await this.events.next();
    const id = held?.[0]?.response.task?.id;
    // On an error, release the Task: the caller needs its id, and the underlying stream reports the error.
    const task = id === undefined ? undefined : await this.waitUntilDecided(id).catch(() => undefined);
    if (!held || task?.state !== "TASK_STATE_COMPLETED" || task.remote) return held;
    for (let more = await this.events.next(); more; more = await this.events.next()) held = held.concat(more);
    const last = held.at(-1)?.response;
    const message = findReply(last?.statusUpdate ?? last?.task);
    return message ? [{ response: { message } }] : held;
  }

  private async waitUntilDecided(id: string): Promise<TaskRecord | undefined> {
    const known = await this.engine.store.log.record(id);
    if (!known || this.closed) return undefined;
    const onLeave = (stop: () => void) => {
      this.stopWaiting = stop;
    };
    return (await waitFor(this.engine.watchers, known, { until: isDecided, onLeave })).task;
  }
}
