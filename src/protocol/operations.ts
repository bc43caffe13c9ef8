/** The eleven operations of A2A 1.0. Every binding, in the server and in the client, is driven by this table. */
import type { DescMessage } from "@bufbuild/protobuf";
import type { AgentCard } from "./card.js";
import { A2AService } from "./gen/a2a/service_pb.js";
import type * as A2A from "./types.js";

/** Each operation's request and response. A streaming operation's response is one event. */
interface Signatures {
  SendMessage: [A2A.SendMessageRequest, A2A.SendMessageResponse];
  SendStreamingMessage: [A2A.SendMessageRequest, A2A.StreamResponse];
  GetTask: [A2A.GetTaskRequest, A2A.Task];
  ListTasks: [A2A.ListTasksRequest, A2A.ListTasksResponse];
  CancelTask: [A2A.CancelTaskRequest, A2A.Task];
  SubscribeToTask: [A2A.SubscribeToTaskRequest, A2A.StreamResponse];
  CreateTaskPushNotificationConfig: [A2A.TaskPushNotificationConfig, A2A.TaskPushNotificationConfig];
  GetTaskPushNotificationConfig: [A2A.TaskPushNotificationConfigRequest, A2A.TaskPushNotificationConfig];
  ListTaskPushNotificationConfigs: [
    A2A.ListTaskPushNotificationConfigsRequest,
    A2A.ListTaskPushNotificationConfigsResponse,
  ];
  DeleteTaskPushNotificationConfig: [A2A.TaskPushNotificationConfigRequest, undefined];
  GetExtendedAgentCard: [A2A.GetExtendedAgentCardRequest, AgentCard];
}

export type OperationName = keyof Signatures;
export type StreamingOperationName = "SendStreamingMessage" | "SubscribeToTask";
export type RequestOf<Name extends OperationName> = Signatures[Name][0];
export type ResponseOf<Name extends OperationName> = Signatures[Name][1];

/** A REST route. `{name}` stands for a request field, and every path is also served under `/{tenant}`. */
export interface RestRoute {
  method: "GET" | "POST" | "DELETE";
  path: string;
}

/** A `send` may wait long for its task. A `read` returns stored tasks, and can be repeated with no effect. */
type OperationKind = "send" | "read" | "other";

export interface Operation<Name extends OperationName = OperationName, ActionName extends string = Action> {
  /** The method's name in JSON-RPC and in gRPC. */
  name: Name;
  /** The operation's name in policy rules and audit records. */
  action: ActionName;
  /** A client uses the first. */
  routes: [RestRoute, ...RestRoute[]];
  grpcPath: string;
  request: DescMessage;
  response: DescMessage;
  streaming: boolean;
  kind: OperationKind;
}

const get = (path: string): RestRoute => ({ method: "GET", path });
const post = (path: string): RestRoute => ({ method: "POST", path });
const remove = (path: string): RestRoute => ({ method: "DELETE", path });

function row<Name extends OperationName, ActionName extends string>(
  name: Name,
  action: ActionName,
  kind: OperationKind,
  ...routes: [RestRoute, ...RestRoute[]]
) {
  const method = A2AService.method[`${name.charAt(0).toLowerCase()}${name.slice(1)}` as Uncapitalize<OperationName>];
  const operation: Operation<Name, ActionName> = {
    name,
    action,
    kind,
    routes,
    grpcPath: `/${A2AService.typeName}/${name}`,
    request: method.input,
    response: method.output,
    streaming: method.methodKind === "server_streaming",
  };
  return { [name]: operation } as Record<Name, typeof operation>;
}

const CONFIGS = "/tasks/{taskId}/pushNotificationConfigs";

export const OPERATIONS = {
  ...row("SendMessage", "a2a.message.send", "send", post("/message:send")),
  ...row("SendStreamingMessage", "a2a.message.stream", "send", post("/message:stream")),
  ...row("GetTask", "a2a.task.get", "read", get("/tasks/{id}")),
  ...row("ListTasks", "a2a.task.list", "read", get("/tasks")),
  ...row("CancelTask", "a2a.task.cancel", "other", post("/tasks/{id}:cancel")),
  // The specification's prose says POST and its schema says GET.
  ...row("SubscribeToTask", "a2a.task.subscribe", "other", post("/tasks/{id}:subscribe"), get("/tasks/{id}:subscribe")),
  ...row("CreateTaskPushNotificationConfig", "a2a.push-config.create", "other", post(CONFIGS)),
  ...row("GetTaskPushNotificationConfig", "a2a.push-config.get", "other", get(`${CONFIGS}/{id}`)),
  ...row("ListTaskPushNotificationConfigs", "a2a.push-config.list", "other", get(CONFIGS)),
  ...row("DeleteTaskPushNotificationConfig", "a2a.push-config.delete", "other", remove(`${CONFIGS}/{id}`)),
  ...row("GetExtendedAgentCard", "a2a.agent-card.extended.get", "other", get("/extendedAgentCard")),
};

export type Action = (typeof OPERATIONS)[OperationName]["action"];
