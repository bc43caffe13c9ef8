/** Builds the message for the remote agent: the caller's content, with the ids replaced by the remote agent's. */
import { conversationId } from "../../engine/conversation/turn.js";
import type { Run } from "../../engine/run/run.js";
import type { Message } from "../../protocol/types.js";
import { readJournal } from "../../store/journal.js";
import { RELAY_SLOT, type RelayState } from "./state.js";

/** Stable across attempts, and unique to this task and message. It starts with the caller's id, to help with logs. */
export const remoteMessageId = ({ engine, task }: Run, { messageId }: Message, turn: number): string =>
  `${messageId.slice(0, 64).toWellFormed()}.${engine.hash(`relay ${task.id} ${turn}`)}`;

export const hasFileUrls = ({ parts }: Message): boolean => parts.some(({ url }) => url !== undefined);

export function toRemoteMessage(run: Run, message: Message, state: RelayState, references?: string[]): Message {
  const { parts, extensions } = message;
  // With `obeysSkillId`, every message must name the skill that the gate authorized.
  const metadata = run.engine.agent.upstream?.skills
    ? message.metadata
    : { ...message.metadata, skillId: run.task.skill };
  return {
    messageId: remoteMessageId(run, message, state.turn),
    contextId: state.contextId ?? conversationId(run.engine, run.task),
    taskId: state.taskId,
    role: "ROLE_USER",
    parts,
    metadata,
    extensions,
    referenceTaskIds: references,
  };
}

/** Maps local task ids, which the gate has authorized, to remote ids. Omits tasks that never reached the agent. */
export async function findRemoteIds({ engine }: Run, ids: readonly string[]): Promise<string[]> {
  const found: string[] = [];
  for (const id of new Set(ids)) {
    const state = (await readJournal(engine.store.database, id)).get(RELAY_SLOT)?.value as RelayState | undefined;
    if (state?.taskId !== undefined) found.push(state.taskId);
  }
  return found;
}
