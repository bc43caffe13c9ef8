/** Reads what a webhook has yet to deliver from its task's log. */
import { startAfter } from "../engine/watch/stream-start.js";
import { toStreamEvents, toWireTask } from "../engine/wire-task.js";
import type { StreamResponse } from "../protocol/types.js";
import type { Store } from "../store/store.js";
import type { TaskRecord } from "../store/task-record.js";
import type { WebhookRow } from "./webhook-rows.js";

export interface EventPage {
  events: { id: number; response: StreamResponse }[];
  /** The log position to resume from once these events are delivered. */
  end: number;
}

const PAGE_BYTES = 64 * 1024;
/** The largest log, in bytes, that is folded into a single Task for delivery. */
export const MAX_FOLDED_LOG_BYTES = 1024 * 1024;

/** Where a new webhook starts: at the task's current state or, if the task is new or too large, at its first event. */
export function initialCursor({ events, logSize }: TaskRecord): Pick<WebhookRow, "opening" | "position"> {
  return events > 0 && logSize <= MAX_FOLDED_LOG_BYTES
    ? { opening: events, position: logSize }
    : { opening: 1, position: 0 };
}

/** Reads the next events to deliver. The first delivery is always the Task. */
export async function nextPage(store: Store, task: TaskRecord, row: WebhookRow): Promise<EventPage> {
  const { delivered, opening, position } = row;
  if (delivered > 0) {
    const { entries, end } = await store.log.eventPage(
      task.id,
      position,
      Math.min(position + PAGE_BYTES, task.logSize),
    );
    return { events: toStreamEvents(task, entries, delivered) as EventPage["events"], end };
  }
  const response =
    position > 0
      ? { task: toWireTask(task, (await store.log.page(task.id, 0, position)).entries, 0) }
      : ((await startAfter(store, task, opening)).events[0]?.response as StreamResponse);
  return { events: [{ id: opening, response }], end: position };
}
