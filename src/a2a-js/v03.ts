/** The adapter for version 0.3 of the official SDK, whose objects are the wire JSON of A2A 0.3. */
import { copyAsJson } from "../engine/values/parts.js";
import type { StreamResponse } from "../protocol/types.js";
import { readResult } from "../protocol/v03/read.js";
import { writeEvent } from "../protocol/v03/write.js";
import type { Bus, Sdk } from "./sdk.js";

interface Module {
  DefaultExecutionEventBus: new () => Bus;
  RequestContext: new (...fields: unknown[]) => unknown;
  /** Missing in early 0.3 releases. */
  ServerCallContext?: new (
    ...fields: unknown[]
  ) => unknown;
}

const toV03 = (object: StreamResponse) => copyAsJson(writeEvent(object));

export function v03Sdk(module: object): Sdk {
  const { DefaultExecutionEventBus, RequestContext, ServerCallContext } = module as Module;
  return {
    endsOnReturn: false,
    createBus: () => new DefaultExecutionEventBus(),
    createContext: ({ message, task, references, user, extensions }) =>
      new RequestContext(
        toV03({ message }),
        message.taskId,
        message.contextId,
        task && toV03({ task }),
        references?.map((reference) => toV03({ task: reference })),
        ServerCallContext && new ServerCallContext(extensions, user),
      ),
    toStreamEvent: (published) => readResult("SendStreamingMessage", published),
  };
}
