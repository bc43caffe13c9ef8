/** Reads what a webhook has yet to deliver from its task's log. */
import { fromEvent } from "../engine/openings.js";
import { eventsOf, taskOf } from "../engine/view.js";
import type { StreamResponse } from "../protocol/types.js";
import type { Store } from "../store/store.js";
import type { TaskRecord } from "../store/task-record.js";
import type { WebhookRow } from "./webhook-rows.js";

export interface Page {
  events: { id: number; response: StreamResponse }[];
  /** The log position to resume from once these events are delivered. */
  end: number;
}

const PAGE = 64 * 1024;
/** The largest log, in bytes, that is folded into a single Task for delivery. */
export const WHOLE_TASK = 1024 * 1024;

/** Where a new webhook starts: at the task's current state or, if the task is new or too large, at its first event. */
export function beginning({ events, logSize }: TaskRecord): Pick<WebhookRow, "opening" | "position"> {
  return events > 0 && logSize <= WHOLE_TASK ? { opening: events, position: logSize } : { opening: 1, position: 0 };
}

/** Reads the next events to deliver. The first delivery is always the Task. */
export async function nextPage(store: Store, task: TaskRecord, row: WebhookRow): Promise<Page> {
  const { delivered, opening, position } = row;
  if (delivered > 0) {
    const { entries, end } = await store.log.page(task.id, position, Math.min(position + PAGE, task.logSize));
    return { events: eventsOf(task, entries, delivered) as Page["events"], end };
  }
  const response =
    position > 0
      ? { task: taskOf(task, (await store.log.page(task.id, 0, position)).entries, 0) }
      : ((await fromEvent(store, task, opening)).events[0]?.response as StreamResponse);
  return { events: [{ id: opening, response }], end: position };
}
