/** The SDK's version 0.3, whose objects are those of A2A 0.3. */
import type { Artifact, Message, Part, Task, TaskStatus } from "../protocol/types.js";
import { isObject } from "../protocol/values.js";
import type { Bus, Sdk } from "./sdk.js";

interface Module {
  DefaultExecutionEventBus: new () => Bus;
  RequestContext: new (...fields: unknown[]) => unknown;
  /** Absent in the first releases. */
  ServerCallContext?: new (
    extensions: string[] | undefined,
    user: object,
  ) => unknown;
}

export function olderSdk(module: object): Sdk {
  const { DefaultExecutionEventBus, RequestContext, ServerCallContext } = module as Module;
  return {
    endsOnReturn: false,
    createBus: () => new DefaultExecutionEventBus(),
    createContext: ({ message, task, references, user, extensions }) =>
      new RequestContext(
        olderMessage(message),
        message.taskId,
        message.contextId,
        task && olderTask(task),
        references?.map(olderTask),
        ServerCallContext && new ServerCallContext(extensions, user),
      ),
    eventOf,
  };
}

function olderPart({ text, data, raw, url, filename, mediaType, metadata }: Part): object {
  if (text !== undefined) return { kind: "text", text, metadata };
  if (data !== undefined) return { kind: "data", data: isObject(data) ? data : { value: data }, metadata };
  return {
    kind: "file",
    file: { ...(raw === undefined ? { uri: url } : { bytes: raw }), name: filename, mimeType: mediaType },
    metadata,
  };
}

const olderParts = <T extends Message | Artifact>(holder: T) => ({ ...holder, parts: holder.parts.map(olderPart) });
const olderMessage = (message: Message) => ({
  ...olderParts(message),
  kind: "message",
  role: message.role === "ROLE_USER" ? "user" : "agent",
});

const olderStatus = ({ state, message, timestamp }: TaskStatus) => ({
  state: state.slice("TASK_STATE_".length).toLowerCase().replace("_", "-"),
  message: message && olderMessage(message),
  timestamp,
});

const olderTask = (task: Task) => ({
  ...task,
  kind: "task",
  status: olderStatus(task.status),
  artifacts: task.artifacts?.map(olderParts),
  history: task.history?.map(olderMessage),
});

interface OlderPart {
  file?: { bytes?: string; uri?: string; name?: string; mimeType?: string };
}
type Holder = { parts: OlderPart[] };
type OlderEvent = Holder & {
  kind: string;
  status: { state: string; message?: Holder };
  artifact: Holder;
  artifacts?: Holder[];
};

const withParts = (holder: Holder) => ({
  ...holder,
  parts: holder.parts.map(({ file, ...part }) => ({
    ...part,
    raw: file?.bytes,
    url: file?.uri,
    filename: file?.name,
    mediaType: file?.mimeType,
  })),
});

const messageOf = (message: Holder) => ({ ...withParts(message), role: "ROLE_AGENT" });

const statusOf = ({ state, message }: OlderEvent["status"]) => ({
  state: `TASK_STATE_${state === "unknown" ? "WORKING" : state.toUpperCase().replace("-", "_")}`,
  message: message && messageOf(message),
});

function eventOf(event: OlderEvent): object {
  const { kind, status, artifact, artifacts } = event;
  if (kind === "message") return { message: messageOf(event) };
  if (kind === "artifact-update") return { artifactUpdate: { ...event, artifact: withParts(artifact) } };
  if (kind === "status-update") return { statusUpdate: { ...event, status: statusOf(status) } };
  return { task: { ...event, status: statusOf(status), artifacts: artifacts?.map(withParts), history: undefined } };
}
