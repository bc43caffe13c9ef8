/** The adapter for version 0.3 of the official SDK, whose objects are the wire JSON of A2A 0.3. */
import { copy } from "../engine/content.js";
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

const older = (object: StreamResponse) => copy(writeEvent(object));

export function olderSdk(module: object): Sdk {
  const { DefaultExecutionEventBus, RequestContext, ServerCallContext } = module as Module;
  return {
    endsOnReturn: false,
    createBus: () => new DefaultExecutionEventBus(),
    createContext: ({ message, task, references, user, extensions }) =>
      new RequestContext(
        older({ message }),
        message.taskId,
        message.contextId,
        task && older({ task }),
        references?.map((reference) => older({ task: reference })),
        ServerCallContext && new ServerCallContext(extensions, user),
      ),
    eventOf: (published) => readResult("SendStreamingMessage", published),
  };
}
