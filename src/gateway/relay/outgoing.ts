/** A caller's message as the remote agent gets it: the content unchanged, and every id mapped for its owner. */
import { conversationOf } from "../../engine/conversation.js";
import type { Run } from "../../engine/run/run.js";
import type { Message } from "../../protocol/types.js";
import { readJournal } from "../../store/journal.js";
import { RELAY_SLOT, type RelayState } from "./state.js";

/** The same on every attempt, and on no other task or turn. The start of the caller's id stays, for whoever reads logs. */
export const messageIdOf = ({ engine, task }: Run, { messageId }: Message, turn: number): string =>
  `${messageId.slice(0, 64).toWellFormed()}.${engine.hash(`relay ${task.id} ${turn}`)}`;

export const hasLinks = ({ parts }: Message): boolean => parts.some(({ url }) => url !== undefined);

export function outgoing(run: Run, message: Message, state: RelayState, references: string[] | undefined): Message {
  const { parts, extensions } = message;
  // An agent that obeys `skillId` must be told the skill that the gate checked, on every turn.
  const metadata = run.engine.agent.fronts?.skills
    ? message.metadata
    : { ...message.metadata, skillId: run.task.skill };
  return {
    messageId: messageIdOf(run, message, state.turn),
    contextId: state.contextId ?? conversationOf(run.engine, run.task).id,
    taskId: state.taskId,
    role: "ROLE_USER",
    parts,
    metadata,
    extensions,
    referenceTaskIds: references,
  };
}

/** The remote ids of tasks that the gate found to be the caller's. One that never reached the agent is left out. */
export async function remoteIdsOf({ engine }: Run, ids: readonly string[]): Promise<string[]> {
  const found: string[] = [];
  for (const id of new Set(ids)) {
    const state = (await readJournal(engine.store.database, id)).get(RELAY_SLOT)?.value as RelayState | undefined;
    if (state?.taskId !== undefined) found.push(state.taskId);
  }
  return found;
}
