/** Explains to an operator why a task was paused when its replayed handler did not follow its journal. */
import type { PauseCause } from "../machine/pause.js";
import type { RunCore } from "./core.js";
import type { Journal } from "./journal.js";
import type { Waits } from "./waits.js";

export type ReplayingRun = RunCore & { journal: Journal; waits: Waits };

/** How long a handler may be idle while it has yet to reach an effect in its journal. */
export const STALL_MS = 30_000;

export const diverged = (call: string | undefined, problem: string): PauseCause => ({
  reason: "diverged",
  call,
  problem,
});

/** The handler `ended`, or `stalled`, without reaching a stored effect or approval. */
export function missedCall(run: ReplayingRun, how: "ended" | "stalled", stallMs = STALL_MS): PauseCause {
  const { journal, stopping } = run;
  const call = journal.firstUnreached({ needingCleanup: stopping });
  const missed = `The handler did not come back to ${call}${stopping ? ", which must be settled or compensated" : ""}`;
  if (journal.heldEffect)
    return diverged(call, `${missed}. It made ${journal.heldEffect}, which is new and has not run`);
  if (how === "ended") return diverged(call, `${missed}, and ended`);
  if (run.waits.any) return diverged(call, `${missed}. It waits for something else first`);
  return diverged(
    call,
    `${missed}, and made no progress for ${stallMs / 1000} s. If a lock or a limiter is held around a call that waits, its slot was lost with an earlier run: take the slot inside the effect's run function`,
  );
}
