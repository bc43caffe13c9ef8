/** Reads what a webhook has yet to deliver from its task's log. */
import { fromEvent } from "../engine/openings.js";
import { eventsOf, taskOf } from "../engine/view.js";
import type { StreamResponse } from "../protocol/types.js";
import type { Store } from "../store/store.js";
import type { TaskRecord } from "../store/task-record.js";
import type { WebhookRow } from "./webhook-rows.js";

export interface Page {
  events: { id: number; response: StreamResponse }[];
  /** The position to go on from once they are all delivered. */
  end: number;
}

const PAGE = 64 * 1024;
/** The longest log that is folded into the opening Task. */
export const WHOLE_TASK = 1024 * 1024;

/** Where a new webhook begins: with the task as it stands or, if that is new or too large, as it was submitted. */
export function beginning({ events, logSize }: TaskRecord): Pick<WebhookRow, "opening" | "position"> {
  return events > 0 && logSize <= WHOLE_TASK ? { opening: events, position: logSize } : { opening: 1, position: 0 };
}

/** The Task first, then its later events. */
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
