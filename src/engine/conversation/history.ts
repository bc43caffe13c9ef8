/** Implements `conversation.history()`. */
import { AuthoringError, checkOptionNames } from "../../agent/check.js";
import type { HistoryOptions } from "../../agent/task.js";
import type { Message } from "../../protocol/types.js";
import { readTurns, snapshotTurns, type TurnSnapshot } from "../../store/turns.js";
import { slots } from "../machine/slots.js";
import type { RunContext } from "../options.js";
import type { Run } from "../run/run.js";
import { taskMessages } from "./task-messages.js";
import { type ConversationTurn, conversationId, conversationKey } from "./turn.js";

const DEFAULT_TURNS = 100;
const MAX_TURNS = 10_000;
const MAX_MIB = 64;

export function createHistory(engine: RunContext, turn: ConversationTurn, run: Run | undefined) {
  const { files, gate, log, store } = engine;
  const { principal, contextId, turn: before = 0 } = turn;
  const selections = new Map<number | undefined, Promise<TurnSnapshot[]>>();

  /** Selects the turns that the history includes, and journals the selection so that a replay sees the same history. */
  async function selectTurns(last: number | undefined): Promise<TurnSnapshot[]> {
    const slot = slots.history(last);
    const stored = run?.journal.get(slot);
    if (stored) return stored.value;
    const range = { before, limit: last ?? DEFAULT_TURNS + 1, hidden: gate.hiddenSkills(principal.caller) };
    const snapshots = await snapshotTurns(store.database, conversationKey(engine, turn), range);
    if (last === undefined && snapshots.length > DEFAULT_TURNS) {
      snapshots.shift();
      log.warn(
        { conversation: conversationId(engine, turn) },
        `history() returned only the latest ${DEFAULT_TURNS} turns. Pass { last } for more`,
      );
    }
    if (run?.task.replayable) run.journal.putInBackground(slot, snapshots);
    return snapshots;
  }

  return async (options: HistoryOptions = {}): Promise<Message[]> => {
    if (typeof options !== "object" || options === null)
      throw new AuthoringError("history() needs its options to be an object, such as { last: 20 }");
    checkOptionNames("history()", options, ["last"]);
    const { last } = options;
    if (last !== undefined && !(Number.isInteger(last) && last >= 0 && last <= MAX_TURNS))
      throw new AuthoringError(`history({ last }) must be a whole number of turns, from 0 to ${MAX_TURNS}`);
    if (before === 0) return [];
    const selection = selections.get(last) ?? selectTurns(last);
    selections.set(last, selection);
    selection.catch(() => selections.delete(last));
    const snapshots = await selection;
    if (snapshots.reduce((sum, { size }) => sum + size, 0) > MAX_MIB * 2 ** 20)
      throw new AuthoringError(`The conversation's history is over ${MAX_MIB} MiB. Read less with history({ last })`);
    return (await readTurns(store.database, snapshots)).flatMap((stored) =>
      "answer" in stored ? [{ ...stored.message, contextId }, stored.answer] : taskMessages(stored, files),
    );
  };
}
