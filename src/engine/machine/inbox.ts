/** Transitions for a task's inbox, which holds the owner's messages that answer no question. */
import type { Message } from "../../protocol/types.js";
import type { TaskRecord } from "../../store/task-record.js";
import { unsupportedOperation } from "../errors.js";
import { logFollowUp, openQuestion } from "./inputs.js";
import { withdrawWait } from "./park.js";
import { revised } from "./revise.js";
import { slots } from "./slots.js";
import { andThen, type TaskUpdate, withStatus } from "./update.js";

/** Adds a message to the inbox. In the same commit, the approvals that the handler is waiting for are withdrawn. */
export function addToInbox(task: TaskRecord, now: number, message: Message): TaskUpdate {
  const logged = logFollowUp(task, message);
  if (task.ending) throw unsupportedOperation(task, "The task is ending and takes no further messages");
  const unread = [...(task.inbox?.unread ?? []), { number: logged.task.messages, id: message.messageId }];
  const inbox = { unread, arrivedAfter: task.journaled ?? 0 };
  // Counting it as an input wakes the waits of a handler that is running, and keeps that handler from parking.
  let update = andThen(logged, { task: revised(logged.task, { inbox, inputs: (task.inputs ?? 0) + 1 }) });

  // The approval of a whole skill stays open, since the handler has not started and so cannot read the message.
  const approvals = task.waits?.filter(({ kind, slot }) => kind === "approval" && slot !== slots.approval()) ?? [];
  for (const { slot } of approvals) update = andThen(update, withdrawWait(update.task, now, slot));
  const waitsForScopes = task.waits?.some((wait) => wait.kind === "credential" && wait.resource === undefined);
  if (approvals.length === 0 && !waitsForScopes) return update;

  const woken = task.node ? update.task : revised(update.task, { dueAt: now });
  const keepsStatus = task.state === "TASK_STATE_WORKING" || openQuestion(task);
  return andThen(update, keepsStatus ? { task: woken } : withStatus(woken, now, { state: "TASK_STATE_WORKING" }));
}

/**
 * Whether a call was made before its handler had read the owner's latest message. That stays true after another branch of
 * the handler has read the message.
 */
export const isSuperseded = ({ inbox }: TaskRecord, call: { lastInboxRead: number }): boolean =>
  inbox !== undefined && inbox.arrivedAfter >= call.lastInboxRead;
