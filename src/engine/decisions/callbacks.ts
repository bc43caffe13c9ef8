import { A2AError } from "../../protocol/errors.js";
import { findLatestRetry } from "../../store/claims.js";
import { readEntry } from "../../store/journal.js";
import type { EngineContext } from "../context.js";
import { WriteConflict } from "../ledger.js";
import { deliver } from "../machine/inputs.js";
import { slots } from "../machine/slots.js";
import { andThen, withNewResult } from "../machine/update.js";
import { waitFor } from "../watch/wait-for.js";
import { readSlotToken } from "./slot-tokens.js";

/** How long the request waits to learn whether its body passed the callback's schema. */
const VALIDATION_WAIT_MS = 1000;

/** Stores the body posted to a single-use callback URL, even if the handler is not waiting for it yet. */
export async function postCallback(engine: EngineContext, token: string, body: unknown): Promise<void> {
  const { agent, runner, secret, store, watchers } = engine;
  const link = readSlotToken(secret, "callback", token);
  const known = link && (await store.log.record((await findLatestRetry(store.database, link.task)) ?? link.task));
  if (!link || known?.agent !== agent.name) throw new A2AError("NOT_FOUND", "There is no such callback");

  const { slot } = link;
  let order: number | undefined;
  const { task } = await runner
    .advance(known, (task, now) => {
      if (task.outcome || task.ending) throw used();
      const update = deliver(withNewResult(task), now, slot, { body }, true);
      order = update.task.journaled;
      return andThen({ task, audit: [{ action: "callback", task: task.id }] }, update);
    })
    .catch((error) => {
      throw error instanceof WriteConflict ? used() : error;
    });

  // The schema is in the handler's code, so only the run that this commit wakes can validate the body.
  if (known.node || known.paused || !known.waits?.some((wait) => wait.slot === slot)) return;
  const isValidated = (later: typeof task) =>
    later.outcome !== undefined || later.journaled !== order || !(later.node || later.dueAt === task.dueAt);
  await waitFor(watchers, task, { until: isValidated, timeoutMs: VALIDATION_WAIT_MS }).catch(() => {});
  const refusal = (await readEntry(store.database, task.id, slots.problem(slot)))?.value;
  if (refusal && refusal.order === order)
    throw new A2AError("INVALID_PARAMS", `The body does not match the callback's schema. ${refusal.problem}`);
}

const used = () => new A2AError("CONFLICT", "This callback has been used or has timed out, or its task has ended");
