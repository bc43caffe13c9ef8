/**
 * Implements `task.conversation`: the id and the history of the tasks and replies that share an owner and a
 * `contextId`.
 */
import { AuthoringError } from "../agent/check.js";
import type { Conversation, HistoryOptions } from "../agent/task.js";
import type { Message } from "../protocol/types.js";
import type { TaskRecord } from "../store/task-record.js";
import { readTurns, type StoredTurn, snapshotTurns, type TurnSnapshot } from "../store/turns.js";
import { orderedRead } from "./calls/read.js";
import type { FileLinks } from "./files/links.js";
import { slots } from "./machine/slots.js";
import type { RunContext } from "./options.js";
import type { Run } from "./run/run.js";
import { toWireTask, withTaskIds } from "./wire-task.js";

/** The position of a task or a reply in its conversation. */
export type ConversationTurn = Pick<TaskRecord, "principal" | "contextId" | "turn">;

const DEFAULT_TURNS = 100;
const MAX_TURNS = 10_000;
const MAX_MIB = 64;

/** `run` is absent for a reply, which has no journal and is never replayed. */
export function createConversation(engine: RunContext, turn: ConversationTurn, run?: Run): Conversation {
  const { agent, files, gate, hash, log, store } = engine;
  const { principal, contextId, turn: before = 0 } = turn;
  // The owner is part of the id, so two owners who choose the same `contextId` have separate conversations.
  const id = hash(JSON.stringify(["conversation", agent.name, principal.owner, contextId]));
  const selections = new Map<number | undefined, Promise<TurnSnapshot[]>>();

  /** Selects the turns that the history includes, and journals the selection so that a replay sees the same history. */
  async function selectTurns(last: number | undefined): Promise<TurnSnapshot[]> {
    const slot = slots.history(last);
    const stored = run?.journal.get(slot);
    if (stored) return stored.value;
    const key = { agent: agent.name, owner: principal.owner, contextId };
    const range = { before, limit: last ?? DEFAULT_TURNS + 1, hidden: gate.hiddenSkills(principal.caller) };
    const marks = await snapshotTurns(store.database, key, range);
    if (last === undefined && marks.length > DEFAULT_TURNS) {
      marks.shift();
      log.warn(
        { conversation: id },
        `history() returned only the latest ${DEFAULT_TURNS} turns. Pass { last } for more`,
      );
    }
    if (run?.task.replayable) run.journal.putInBackground(slot, marks);
    return marks;
  }

  async function history({ last }: HistoryOptions = {}): Promise<Message[]> {
    if (last !== undefined && !(Number.isInteger(last) && last >= 0 && last <= MAX_TURNS))
      throw new AuthoringError(`history({ last }) must be a whole number of turns, from 0 to ${MAX_TURNS}`);
    if (before === 0) return [];
    const selection = selections.get(last) ?? selectTurns(last);
    selections.set(last, selection);
    selection.catch(() => selections.delete(last));
    const marks = await selection;
    if (marks.reduce((sum, { size }) => sum + size, 0) > MAX_MIB * 2 ** 20)
      throw new AuthoringError(`The conversation's history is over ${MAX_MIB} MiB. Read less with history({ last })`);
    return (await readTurns(store.database, marks)).flatMap((stored) => toMessages(stored, contextId, files));
  }

  return { id, history: (options) => orderedRead(run, () => history(options)) };
}

function toMessages(stored: StoredTurn, contextId: string, links: FileLinks): Message[] {
  if ("answer" in stored) return [{ ...stored.message, contextId }, stored.answer];
  const { task, entries } = stored;
  const { history = [], artifacts = [] } = toWireTask(task, entries, undefined, links);
  const parts = artifacts.flatMap((artifact) => artifact.parts);
  if (parts.length === 0) return history;
  return [...history, withTaskIds(task, { messageId: `${task.id}.result`, role: "ROLE_AGENT", parts })];
}
