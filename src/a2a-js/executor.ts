/** Runs an official SDK executor as a relay's Remote. The executor has no store, so its tasks come from Legate's. */
import { addAbortSignal, Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { conversationId } from "../engine/conversation/turn.js";
import type { Run } from "../engine/run/run.js";
import { copyAsJson } from "../engine/values/parts.js";
import { toWireTask } from "../engine/wire-task.js";
import type { Remote, RemoteEvents, SendContext } from "../gateway/relay/remote.js";
import { readResponse } from "../protocol/read.js";
import { isTerminal } from "../protocol/states.js";
import type { Artifact, Message, StreamResponse, Task } from "../protocol/types.js";
import type { Bus, ExecutorRequest, Sdk } from "./sdk.js";

/** The SDK's `AgentExecutor`, of either version. */
export interface Executor {
  execute(context: never, bus: never): Promise<void>;
  cancelTask(taskId: string, bus: never): Promise<void>;
}

/** How long ending a task waits for `cancelTask`. */
const CANCEL_MS = 1000;

export class ExecutorRemote implements Remote {
  private bus: Bus | undefined;

  constructor(
    private readonly run: Run,
    private readonly executor: Executor,
    private readonly sdk: Sdk,
  ) {}

  get taskId(): string {
    return this.run.task.id;
  }

  async *send(message: Message, sending: SendContext): RemoteEvents {
    const request = await this.run.hold(() => this.buildRequest(message, sending));
    const published = addAbortSignal(sending.signal, this.execute(this.sdk.createContext(copyAsJson(request))));
    // The executor sees stored files as links. If it echoes those artifacts, the links must not replace the files.
    const shown = new Set(request.task?.artifacts?.flatMap(({ parts }) => parts.flatMap(({ url }) => url ?? [])));
    const isNew = ({ parts }: Artifact) => !parts.some(({ url }) => url !== undefined && shown.has(url));
    let opening = true;
    for await (const item of published as AsyncIterable<StreamResponse | { thrown: unknown }>) {
      if ("thrown" in item) throw item.thrown;
      yield item.task ? { task: { ...item.task, artifacts: item.task.artifacts?.filter(isNew) } } : item;
      const state = (item.task ?? item.statusUpdate)?.status.state;
      // After an answer, the opening Task still shows the old question.
      const asks = state === "TASK_STATE_INPUT_REQUIRED" && !(opening && item.task && message.taskId);
      if (asks || (state && isTerminal(state))) return;
      opening = false;
    }
  }

  async cancel(taskId: string): Promise<void> {
    const canceled = this.executor.cancelTask(taskId, (this.bus ?? this.sdk.createBus()) as never);
    await Promise.race([canceled, sleep(CANCEL_MS, undefined, { ref: false })]);
  }

  /** Runs the executor and returns its events. Each is copied when published, in case the executor modifies it. */
  private execute(context: unknown): Readable {
    const { executor, run, sdk } = this;
    const queue = new Readable({ objectMode: true, read() {} });
    let open = true;
    const push = (item: unknown) => {
      if (open) queue.push(item);
      open &&= item !== null && !queue.destroyed;
    };
    const bus = sdk.createBus();
    this.bus = bus;
    bus.on("finished", () => push(null));
    bus.on("event", (event) => {
      try {
        push(readResponse("SendStreamingMessage", copyAsJson(sdk.toStreamEvent(event))));
      } catch (cause) {
        push({ thrown: new Error("The executor published an event that is not valid", { cause }) });
      }
    });
    new Promise((resolve) => resolve(executor.execute(context as never, bus as never))).then(
      () => sdk.endsOnReturn && push(null),
      (thrown) => {
        if (open && !queue.destroyed) push({ thrown });
        else run.engine.log.warn({ err: thrown, task: run.task.id }, "an executor threw after its last event");
      },
    );
    return queue;
  }

  private async buildRequest(message: Message, { state: { turn, wait } }: SendContext): Promise<ExecutorRequest> {
    const { engine, task } = this.run;
    const { principal, extensions } = task;
    const contextId = message.contextId as string;
    const sent = { ...message, taskId: task.id, contextId };
    const current = turn > 1 ? await this.loadTask(task.id) : undefined;
    const references = await Promise.all(message.referenceTaskIds?.map((id) => this.loadTask(id)) ?? []);
    return {
      message: sent,
      task: current && {
        ...current,
        status: { state: wait?.said.state ?? current.status.state, message: current.history?.findLast(isFromAgent) },
        history: [...(current.history?.slice(0, -1) ?? []), sent],
        metadata: wait?.metadata,
      },
      references: message.referenceTaskIds && references.flatMap((reference) => reference ?? []),
      user: {
        isAuthenticated: !principal.anonymous,
        userName: engine.hash(`user ${principal.owner}`),
        caller: principal.caller,
      },
      extensions: extensions && [...extensions],
    };
  }

  /** Loads one of the owner's tasks, with the context id that the executor knows it by. */
  private async loadTask(id: string): Promise<Task | undefined> {
    const { engine, task: own } = this.run;
    const found = await engine.store.owned.get(own.principal.owner, id);
    if (!found) return undefined;
    const contextId = conversationId(engine, found.task);
    return toWireTask({ ...found.task, contextId, textOnly: undefined }, found.entries, undefined, engine.files);
  }
}

const isFromAgent = ({ role }: Message) => role === "ROLE_AGENT";
