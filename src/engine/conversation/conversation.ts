/** Implements `task.conversation`: what the tasks and replies that share an owner and a `contextId` have in common. */
import type { Conversation } from "../../agent/task.js";
import { orderedRead } from "../calls/read.js";
import type { RunContext } from "../options.js";
import type { Run } from "../run/run.js";
import { createHistory } from "./history.js";
import type { TurnState } from "./state.js";
import { type ConversationTurn, conversationId } from "./turn.js";

/** `run` is absent for a reply, which has no journal and is never replayed. */
export function createConversation(
  engine: RunContext,
  turn: ConversationTurn,
  { state, run }: { state: TurnState; run: Run | undefined },
): Conversation {
  const history = createHistory(engine, turn, run);
  return {
    id: conversationId(engine, turn),
    history: (options) => orderedRead(run, () => history(options)),
    state: {
      get: () => orderedRead(run, () => state.get()) as never,
      update: (change) => state.update(change as never),
    },
  };
}
