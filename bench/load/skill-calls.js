// Sends to the skills of programs/effects-agent.js.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { onServer } from "../servers/index.js";
import { legate } from "../servers/legate.js";
import { httpRequest } from "./http.js";
import { httpLoad } from "./http-calls.js";
import { answerTo, wrong } from "./message.js";

export const EFFECTS = { agent: join(import.meta.dirname, "../programs/effects-agent.js") };
export const effectsServer = legate(EFFECTS);

export function messageTo(skillId) {
  const messageId = randomUUID();
  return { messageId, role: "ROLE_USER", parts: [{ text: `Explain ${messageId}` }], metadata: { skillId } };
}

export async function sendTo(skillId, connection, caller, { taskId } = {}) {
  const message = { taskId, ...messageTo(skillId) };
  const body = await connection.send(httpRequest("/message:send", caller, JSON.stringify({ message })));
  return { ...JSON.parse(body), messageId: message.messageId, body };
}

/** A subject that sends to one skill on 64 connections. Each task must complete with the right answer. */
export const completing = (skillId, start = effectsServer) =>
  onServer(
    start,
    httpLoad(64, async (connection, caller) => {
      const { task, messageId, body } = await sendTo(skillId, connection, caller);
      if (task?.artifacts?.[0].parts[0].text !== answerTo(messageId)) throw wrong(body);
    }),
  );
