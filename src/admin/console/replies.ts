/** Lets the playground read a chat's replies again. They are not tasks, so no A2A operation lists them. */
import { z } from "zod";
import type { Route, RouteRequest } from "../../bindings/routes.js";
import type { EngineContext } from "../../engine/context.js";
import { permissionDenied } from "../../protocol/errors.js";
import { OPERATIONS } from "../../protocol/operations.js";
import type { Message } from "../../protocol/types.js";
import { readTurns, snapshotTurns } from "../../store/turns.js";
import { parseRequest } from "../parse-request.js";
import type { ConsoleSessions } from "./session.js";

export interface ChatReplies {
  replies: { message: Message; answer: Message }[];
}

const querySchema = z.object({ contextId: z.string().min(1) });

const MAX_TURN_NUMBER = 2 ** 31 - 1;
const MAX_TURNS = 1000;
const MAX_BYTES = 16 * 2 ** 20;

/** Returns the latest of the signed-in user's own replies in a context, as far as the limits allow. */
export function chatRepliesRoute({ agent, gate, store }: EngineContext, sessions: ConsoleSessions): Route {
  return {
    method: "GET",
    path: "/_legate/console/replies",
    async handle({ incoming, query }: RouteRequest): Promise<ChatReplies> {
      const session = await sessions.inPlayground(incoming);
      if (!session) throw permissionDenied("Only a console session can read the playground's replies");
      await gate.permit(session, OPERATIONS.ListTasks.action);
      const key = { agent: agent.name, owner: session.owner, ...parseRequest(querySchema, query) };
      const range = { before: MAX_TURN_NUMBER, limit: MAX_TURNS, hidden: gate.hiddenSkills(session.caller) };
      const snapshots = (await snapshotTurns(store.database, key, range)).filter(({ reply }) => reply);
      while (snapshots.reduce((sum, { size }) => sum + size, 0) > MAX_BYTES) snapshots.shift();
      return { replies: (await readTurns(store.database, snapshots)).filter((turn) => "answer" in turn) };
    },
  };
}
