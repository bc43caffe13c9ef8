import type { Conversation } from "../agent/task.js";
import type { Message } from "../protocol/types.js";
import type { StoredTask } from "../store/owned-tasks.js";
import type { TaskRecord } from "../store/task-record.js";
import type { EngineContext } from "./context.js";
import type { Links } from "./files/links.js";
import { inTask, taskOf } from "./view.js";

/** A task or a reply, as a place in its conversation. */
export type Turn = Pick<TaskRecord, "id" | "principal" | "contextId" | "createdAt">;

/** Two owners who choose the same `contextId` have two conversations. */
export function conversationOf({ agent, files, gate, hash, store }: EngineContext, turn: Turn): Conversation {
  const { principal, contextId, createdAt } = turn;
  const { owner } = principal;
  return {
    id: hash(JSON.stringify(["conversation", agent.name, owner, contextId])),
    // As it stood when this turn began, so that a replay sees the same.
    async history() {
      const hidden = gate.hiddenFrom(principal.caller);
      const tasks = await store.owned.asOf({ owner, hidden, contextId }, createdAt);
      const replies = await store.replies.asOf(owner, contextId, createdAt);
      const turns = [
        ...tasks
          .filter(({ task }) => task.id !== turn.id)
          .map((stored) => ({ at: stored.task.createdAt, said: saidIn(stored, files) })),
        ...replies
          .filter(({ skill }) => !hidden.includes(skill))
          .map(({ at, message, answer }) => ({ at, said: [{ ...message, contextId }, answer] })),
      ];
      return turns.sort((a, b) => a.at - b.at).flatMap(({ said }) => said);
    },
  };
}

function saidIn({ task, entries }: StoredTask, links: Links | undefined): Message[] {
  const { history = [], artifacts = [] } = taskOf(task, entries, undefined, links);
  const parts = artifacts.flatMap((artifact) => artifact.parts);
  return parts.length === 0
    ? history
    : [...history, inTask(task, { messageId: `${task.id}.result`, role: "ROLE_AGENT", parts })];
}
