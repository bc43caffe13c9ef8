/** `task.inbox`: moves the unread messages into the journal, so that every replay gets the same ones. */
import type { Message } from "../../protocol/types.js";
import type { JournalEntry } from "../../store/journal.js";
import { revised } from "../machine/revise.js";
import { slots } from "../machine/slots.js";
import { putInJournal, withNewResult } from "../machine/update.js";
import type { Call } from "../run/call.js";
import type { Run } from "../run/run.js";

export async function inbox(run: Run, call: Call): Promise<Message[]> {
  const { calls, journal } = run;
  if (!run.skill.inbox) throw run.authoringError(`${call.label} needs inbox: true on the skill`);
  let entry = journal.get(slots.inbox(call.name));
  if (!entry) {
    const begun = run.is("stopping");
    if (begun) await calls.whenNeeded();
    entry = await calls.perform("read", () => takeUnread(run, call), { begun });
  }
  await calls.deliver(entry);
  calls.lastInboxRead = Math.max(calls.lastInboxRead, entry.order);
  return structuredClone(entry.value.result);
}

/** Commits only if no message has arrived since the messages were loaded, so the entry holds all that came before it. */
async function takeUnread(run: Run, { name }: Call): Promise<JournalEntry<{ result: Message[] }>> {
  const slot = slots.inbox(name);
  let unread = run.task.inbox?.unread ?? [];
  for (;;) {
    const numbers = unread.map(({ number }) => number);
    const value = { result: await loadMessages(run, numbers) };
    let order: number | undefined;
    await run.commit((task) => {
      order = undefined;
      unread = task.inbox?.unread ?? [];
      if (unread.length !== numbers.length || unread[0]?.number !== numbers[0]) return undefined;
      const emptied = revised(task, { inbox: task.inbox && { ...task.inbox, unread: [] } });
      const stored = putInJournal(withNewResult(emptied), slot, value);
      order = stored.task.journaled;
      return stored;
    });
    if (order === undefined) continue;
    run.journal.set(slot, { order, value });
    return { order, value };
  }
}

async function loadMessages(run: Run, numbers: readonly number[]): Promise<Message[]> {
  if (numbers.length === 0) return [];
  const all = await run.engine.store.log
    .messages(run.task.id)
    .catch((error) => Promise.reject(run.handleFailure(error)));
  return all.filter((_, index) => numbers.includes(index + 1));
}
