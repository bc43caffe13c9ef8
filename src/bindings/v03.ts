/** JSON-RPC in A2A 0.3. Each request is translated to 1.0, and its result is translated back. */
import type { EventStream, StreamEvent } from "../engine/service.js";
import { A2AError } from "../protocol/errors.js";
import { OPERATIONS } from "../protocol/operations.js";
import type { ListTaskPushNotificationConfigsResponse, StreamResponse, Task } from "../protocol/types.js";
import { renameField } from "../protocol/v03/errors.js";
import { METHODS, type SharedOperation } from "../protocol/v03/names.js";
import { readParams } from "../protocol/v03/read.js";
import { isFinal, writeResult } from "../protocol/v03/write.js";
import type { CallMemory } from "./call-memory.js";
import { createJsonRpcBinding } from "./jsonrpc.js";

export const jsonRpcBindingV03 = createJsonRpcBinding({
  version: "0.3",
  methods: new Map(Object.entries(METHODS).map(([name, method]) => [method, OPERATIONS[name as SharedOperation]])),
  writeResult: ({ call }, result) => writeResult(call.operation?.name as SharedOperation, result as never),
  // The official 0.3 clients parse every 200 from a streaming method as events.
  needsErrorEvent: () => true,
  async invoke({ memory }, operation, params) {
    const name = operation.name as SharedOperation;
    const request = readParams(name, params);
    try {
      if (name === "GetTaskPushNotificationConfig" && !request.id) return await getDefaultWebhook(memory, request);
      if (name === "SubscribeToTask") return untilFinal(await subscribe(memory, request));
      const result = await memory.invoke(operation, request);
      return operation.streaming ? untilFinal(result as EventStream) : result;
    } catch (error) {
      throw renameField(name, error);
    }
  },
});

/** In 0.3, a caller may ask for a task's push configuration without giving its id. */
async function getDefaultWebhook(memory: CallMemory, { taskId }: { taskId?: unknown }): Promise<unknown> {
  const listed = await memory.invoke(OPERATIONS.ListTaskPushNotificationConfigs, { taskId });
  const { configs = [] } = listed as ListTaskPushNotificationConfigsResponse;
  const config = configs.find(({ id }) => id === taskId) ?? configs[0];
  if (!config) throw new A2AError("TASK_NOT_FOUND", "The task has no push configuration");
  return config;
}

/** In 0.3, subscribing to a finished task is not an error: the stream holds just that task. */
async function subscribe(memory: CallMemory, request: object): Promise<EventStream> {
  try {
    return (await memory.invoke(OPERATIONS.SubscribeToTask, request)) as EventStream;
  } catch (error) {
    if (!(error instanceof A2AError && error.code === "UNSUPPORTED_OPERATION")) throw error;
    const batches = [[{ response: { task: (await memory.invoke(OPERATIONS.GetTask, request)) as Task } }]];
    return { position: 0, next: async () => batches.pop(), close() {} };
  }
}

/** Ends a stream at its first `final` status update, as 0.3 requires, and adds that update if it is missing. */
function untilFinal(events: EventStream): EventStream {
  let ended = false;
  /** The update to append if the stream ends right after a Task. */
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
      closing = toFinalUpdate(batch.at(-1)?.response.task);
      return ended ? batch.slice(0, final + 1) : batch;
    },
  };
}

function toFinalUpdate(task: Task | undefined): StreamResponse | undefined {
  if (!task || !isFinal(task.status)) return undefined;
  const { id: taskId, contextId = "", status, metadata } = task;
  return { statusUpdate: { taskId, contextId, status, metadata } };
}
