/** `task.race`: the first branch to finish wins. The winner is stored, so it stands whatever a later run's timing is. */
import { isObject } from "../../protocol/values.js";
import { slots } from "../machine/slots.js";
import { Branch, type Call } from "../run/call.js";
import { diverged } from "../run/divergence.js";
import type { Run } from "../run/run.js";

export async function race(
  run: Run,
  call: Call,
  given: Record<string, () => unknown>,
): Promise<{ winner: string; value: unknown }> {
  const { journal, scope } = run;
  const starts = isObject(given) ? Object.entries(given) : [];
  if (starts.length === 0 || starts.some(([, start]) => typeof start !== "function"))
    throw run.authoringError(
      `${call.label} needs its branches as named functions, such as { paid: () => ..., late: () => ... }`,
    );

  const slot = slots.race(call.name);
  const decision = journal.get(slot);
  const stored = decision?.value.winner;
  if (stored !== undefined && !Object.hasOwn(given, stored))
    throw run.pause(diverged(call.label, `${call.label} no longer has the branch "${stored}", which won`));

  const branches = starts.map(([name, start]) => ({
    name,
    start,
    branch: new Branch(call, name === stored ? undefined : decision?.order),
  }));

  return new Promise((resolve, reject) => {
    for (const { name, start, branch } of branches) {
      const win = (settle: () => void) => {
        if (branch.state !== "open") return;
        for (const other of branches) if (other.branch !== branch) other.branch.close();
        // A branch that ends only because its run did is no winner.
        if (stored === undefined && run.is("running")) journal.putInBackground(slot, { winner: name });
        run.schedule();
        settle();
      };
      scope
        .inBranch(branch, async () => start())
        .then(
          (value) => win(() => resolve({ winner: name, value })),
          (error) => win(() => reject(error)),
        );
    }
  });
}
