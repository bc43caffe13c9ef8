import type { TaskRecord } from "../../store/task-record.js";
import type { ConversationKey } from "../../store/turns.js";
import type { RunContext } from "../options.js";

/** The position of a task or a reply in its conversation. */
export type ConversationTurn = Pick<TaskRecord, "principal" | "contextId" | "turn">;

type Engine = Pick<RunContext, "agent" | "hash">;

export function conversationKey({ agent }: Engine, { principal, contextId }: ConversationTurn): ConversationKey {
  return { agent: agent.name, owner: principal.owner, contextId };
}

/** The owner is part of the id, so two owners who choose the same `contextId` have separate conversations. */
export function conversationId({ agent, hash }: Engine, { principal, contextId }: ConversationTurn): string {
  return hash(JSON.stringify(["conversation", agent.name, principal.owner, contextId]));
}
