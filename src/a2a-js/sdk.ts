/** Hides the differences between the official SDK's major versions behind one interface. */
import * as codecs from "@a2a-js/sdk";
import type * as Server from "@a2a-js/sdk/server";
import type { Caller } from "../agent/caller.js";
import { copyAsJson } from "../engine/values/parts.js";
import type { Message, StreamResponse, Task } from "../protocol/types.js";
import { readResult } from "../protocol/v03/read.js";
import { writeEvent } from "../protocol/v03/write.js";

/** The user that an executor finds in `requestContext.context.user`. */
export interface LegateUser {
  isAuthenticated: boolean;
  /** An opaque id of the task's owner. It is the same for all of one caller's tasks, and unique to that caller. */
  userName: string;
  caller: Caller;
}

/** The input of one call of `execute`, as A2A 1.0 JSON. */
export interface ExecutorRequest {
  message: Message & { taskId: string; contextId: string };
  /** Present for a follow-up. */
  task: Task | undefined;
  references: Task[] | undefined;
  user: LegateUser;
  extensions: string[] | undefined;
}

export interface Bus {
  on(name: "event", listener: (event: unknown) => void): unknown;
  on(name: "finished", listener: () => void): unknown;
}

export interface Sdk {
  /** Whether the events end when `execute` returns, even without a final status. */
  endsOnReturn: boolean;
  createBus(): Bus;
  createContext(request: ExecutorRequest): unknown;
  /** Converts an event that the executor published to an A2A 1.0 stream event, without validating it. */
  toStreamEvent(published: unknown): unknown;
}

/** Version 1 has its own codecs, which convert the objects. */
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

interface V03Module {
  DefaultExecutionEventBus: new () => Bus;
  RequestContext: new (...fields: unknown[]) => unknown;
  /** Missing in early 0.3 releases. */
  ServerCallContext?: new (
    ...fields: unknown[]
  ) => unknown;
}

const toV03 = (object: StreamResponse) => copyAsJson(writeEvent(object));

/** The objects of version 0.3 are the wire JSON of A2A 0.3. */
export function v03Sdk(module: object): Sdk {
  const { DefaultExecutionEventBus, RequestContext, ServerCallContext } = module as V03Module;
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
