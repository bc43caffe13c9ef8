/**
 * Converts an earlier task to the messages of `history()`. It reads from the log whatever can change, since the log is
 * cut at the snapshot that a replay reuses, and the record is not.
 */
import type { JsonObject, Message, Part } from "../../protocol/types.js";
import type { StatusEntry } from "../../store/task-record.js";
import type { StoredTask } from "../../store/task-rows.js";
import type { FileLinks } from "../files/links.js";
import { toWireTask, withTaskIds } from "../wire-task.js";

/** What the task's last status says about its end. */
interface TaskEnd extends JsonObject {
  outcome: string;
  effects: JsonObject[];
  unread: string[];
}

export function taskMessages(stored: StoredTask, links: FileLinks): Message[] {
  const { task, entries } = stored;
  const { artifacts = [], metadata } = toWireTask(task, entries, 0, links);
  const end = metadata?.legate as Partial<TaskEnd>;
  const said = conversationMessages(stored);
  // A message that the handler never read comes after its result, which does not answer that message.
  const isUnread = ({ messageId }: Message) => end.unread?.includes(messageId) === true;
  const parts = artifacts.flatMap((artifact) => artifact.parts);
  const result = parts.length > 0 ? [agentMessage(`${task.id}.result`, parts)] : [];
  const messages = [...said.filter((message) => !isUnread(message)), ...result, ...said.filter(isUnread)];

  const last = messages.at(-1);
  if (last && end.outcome) {
    const isSettled = entries.some((entry) => "settlement" in entry);
    const outcome = isSettled ? end.outcome : loggedOutcome(stored);
    const legate = { ...Object(last.metadata?.legate), outcome, ...(end.effects?.length && { effects: end.effects }) };
    last.metadata = { ...last.metadata, legate };
  }
  return messages.map((message) => withTaskIds(task, message));
}

/** The owner's messages, the handler's questions and what it remembered. Any other status text is Legate's own. */
function conversationMessages({ task, entries }: StoredTask): Message[] {
  // A question that is asked again has Legate's reason added, so the first wording of each is used.
  const wordings = new Map<unknown, Part[]>();
  return entries.flatMap((entry): Message | [] => {
    if ("message" in entry) return entry.message;
    if ("remembered" in entry) {
      const { name, data } = entry.remembered;
      return agentMessage(`${task.id}.remembered.${name}`, [{ data }], { legate: { remembered: name } });
    }
    if (!("status" in entry) || entry.status.state !== "TASK_STATE_INPUT_REQUIRED" || !entry.status.message) return [];
    const { parts, metadata } = entry.status.message;
    const question = Object(metadata?.legate).question ?? entry.event;
    if (!wordings.has(question)) wordings.set(question, parts);
    return agentMessage(`${task.id}.${entry.event}`, wordings.get(question) ?? parts, metadata);
  });
}

/** The outcome with which the task ended, before any operator settled it. */
function loggedOutcome({ entries }: StoredTask): string {
  const last = entries.findLast((entry): entry is StatusEntry => "status" in entry);
  return Object(last?.metadata?.legate).outcome;
}

function agentMessage(messageId: string, parts: Part[], metadata?: JsonObject): Message {
  return { messageId, role: "ROLE_AGENT", parts, ...(metadata && { metadata }) };
}
