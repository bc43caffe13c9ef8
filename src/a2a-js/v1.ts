/** The adapter for version 1 of the official SDK, which converts objects with the SDK's own codecs. */
import * as codecs from "@a2a-js/sdk";
import type * as Server from "@a2a-js/sdk/server";
import type { Sdk } from "./sdk.js";

export function v1Sdk(module: object): Sdk {
  const { DefaultExecutionEventBus, RequestContext, ServerCallContext } = module as typeof Server;
  const { SendMessageRequest, StreamResponse, Task } = codecs;
  return {
    endsOnReturn: true,
    createBus: () => new DefaultExecutionEventBus(),
    createContext: ({ message, task, references, user, extensions }) =>
      new RequestContext(
        SendMessageRequest.fromJSON({ message }),
        message.taskId,
        message.contextId,
        new ServerCallContext({
          user,
          tenant: user.caller.tenant,
          requestedExtensions: extensions,
          requestedVersion: "1.0",
        }),
        task && Task.fromJSON(task),
        references?.map((reference) => Task.fromJSON(reference)),
      ),
    toStreamEvent: ({ kind, data }: Server.AgentExecutionEvent) =>
      StreamResponse.toJSON({ payload: { $case: kind, value: data } as never }),
  };
}
