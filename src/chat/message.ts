/** The AI SDK's messages as the transport writes them, and a user's message as A2A parts. */
import type { UIMessage } from "ai";
import type { Json, Part, TaskState } from "../protocol/types.js";

/** The metadata of an assistant message. Store it with the message: the transport reads it to send an answer. */
export interface AgentMessageMetadata {
  taskId?: string;
  /** The task's state when the message was last updated. */
  state?: TaskState;
  /** The id of the question with which the message ends. The user's next message answers it. */
  question?: string;
}

/** The data parts of an assistant message. Each has the type `data-` and its name. */
export type AgentMessageData = {
  /** An effect's request for approval. It is `pending` until somebody decides or the request expires. */
  approval: { id: string; expiresAt: string; pending: boolean };
  /** A request for a credential, which the user gives at `signInUrl` or the page posts to `url`. */
  credential: { name: string; url: string; signInUrl?: string; pending: boolean };
  /** A data part of an artifact. */
  json: Json;
  /** A status message. It reaches `onData`, and is not kept in the message. */
  progress: string;
};

/** The message type for `useChat<AgentMessage>`. */
export type AgentMessage = UIMessage<AgentMessageMetadata, AgentMessageData>;

export function toParts({ parts }: UIMessage): Part[] {
  return parts.flatMap((part): Part[] => {
    if (part.type === "text") return [{ text: part.text }];
    if (part.type === "file") {
      const { url, mediaType, filename } = part;
      const header = /^data:[^,]*;base64,/.exec(url)?.[0];
      return [{ ...(header ? { raw: url.slice(header.length) } : { url }), mediaType, filename }];
    }
    return "data" in part ? [{ data: part.data as Json }] : [];
  });
}
