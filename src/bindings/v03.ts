/** JSON-RPC in A2A 0.3. A request becomes a 1.0 request, and takes the same path as any other. */
import type { EventStream, StreamEvent } from "../engine/service.js";
import { A2AError } from "../protocol/errors.js";
import { OPERATIONS, type Operation } from "../protocol/operations.js";
import type { ListTaskPushNotificationConfigsResponse, StreamResponse, Task } from "../protocol/types.js";
import { renameField } from "../protocol/v03/errors.js";
import { METHODS, type SharedOperation } from "../protocol/v03/names.js";
import { readParams } from "../protocol/v03/read.js";
import { isFinal, writeResult } from "../protocol/v03/write.js";
import type { ProtocolVersion } from "../protocol/versions.js";
import { PROTOCOL_VERSION } from "../protocol/versions.js";
import { JsonRpcExchange } from "./jsonrpc.js";

const OLDER_METHODS = new Map<string, Operation>(
  Object.entries(METHODS).map(([name, method]) => [method, OPERATIONS[name as SharedOperation]]),
);

export class OlderExchange extends JsonRpcExchange {
  override get version(): ProtocolVersion {
    return "0.3";
  }

  override get methods(): ReadonlyMap<string, Operation> {
    return OLDER_METHODS;
  }

  override unknownMethod(): A2AError {
    const advice = `For the methods of A2A ${PROTOCOL_VERSION}, send the header A2A-Version: ${PROTOCOL_VERSION}`;
    return new A2AError("METHOD_NOT_FOUND", `In A2A 0.3, ${super.unknownMethod().message}. ${advice}`);
  }

  override async invoke(operation: Operation, params: unknown): Promise<unknown> {
    const name = operation.name as SharedOperation;
    const request = readParams(name, params);
    try {
      if (name === "GetTaskPushNotificationConfig" && !request.id) return await this.#defaultWebhook(request);
      if (name === "SubscribeToTask") return untilFinal(await this.#subscribe(request));
      const result = await super.invoke(operation, request);
      return operation.streaming ? untilFinal(result as EventStream) : result;
    } catch (error) {
      throw renameField(name, error);
    }
  }

  override resultText(result: unknown): string {
    return super.resultText(writeResult(this.operation?.name as SharedOperation, result as never));
  }

  /** The official 0.3 clients read the 200 of a streaming method only as a stream, and would lose a plain error. */
  protected override get readsOnlyEvents(): boolean {
    return true;
  }

  /** 0.3 may ask for a task's configuration without naming one. */
  async #defaultWebhook({ taskId }: { taskId?: unknown }): Promise<unknown> {
    const listed = await super.invoke(OPERATIONS.ListTaskPushNotificationConfigs, { taskId });
    const { configs = [] } = listed as ListTaskPushNotificationConfigsResponse;
    const config = configs.find(({ id }) => id === taskId) ?? configs[0];
    if (!config) throw new A2AError("TASK_NOT_FOUND", "The task has no push configuration");
    return config;
  }

  /** 0.3 lets a caller subscribe to a task that has ended, and gives it that task. */
  async #subscribe(request: object): Promise<EventStream> {
    try {
      return (await super.invoke(OPERATIONS.SubscribeToTask, request)) as EventStream;
    } catch (error) {
      if (!(error instanceof A2AError && error.code === "UNSUPPORTED_OPERATION")) throw error;
      const batches = [[{ response: { task: (await super.invoke(OPERATIONS.GetTask, request)) as Task } }]];
      return { position: 0, next: async () => batches.pop(), close() {} };
    }
  }
}

/** A task's stream in 0.3 ends with a `final` status update, and goes no further than the first. */
function untilFinal(events: EventStream): EventStream {
  let ended = false;
  /** The update to end with, should the stream end right after a Task. */
  let closing: StreamResponse | undefined;
  return {
    position: events.position,
    close: () => events.close(),
    async next(): Promise<StreamEvent[] | undefined> {
      if (ended) return undefined;
      const batch = await events.next();
      if (!batch) {
        ended = true;
        return closing && [{ response: closing }];
      }
      const final = batch.findIndex(({ response }) => response.statusUpdate && isFinal(response.statusUpdate.status));
      ended = final >= 0;
      closing = finalUpdateOf(batch.at(-1)?.response.task);
      return ended ? batch.slice(0, final + 1) : batch;
    },
  };
}

function finalUpdateOf(task: Task | undefined): StreamResponse | undefined {
  if (!task || !isFinal(task.status)) return undefined;
  const { id: taskId, contextId = "", status, metadata } = task;
  return { statusUpdate: { taskId, contextId, status, metadata } };
}
