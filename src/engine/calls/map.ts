/** `task.map`. It stores nothing: a replay starts the items in the same order, because their results come in the same order. */
import type { MapOptions } from "../../agent/call-options.js";
import type { Call } from "../run/call.js";
import type { Run } from "../run/run.js";

const DEFAULT_CONCURRENCY = 10;

export async function map<Item, Result>(
  run: Run,
  call: Call,
  items: Iterable<Item>,
  code: (item: Item, index: number) => Result | Promise<Result>,
  { concurrency = DEFAULT_CONCURRENCY }: MapOptions = {},
): Promise<Result[]> {
  if (typeof items === "string" || !(Symbol.iterator in Object(items)) || typeof code !== "function")
    throw run.authoringError(`${call.label} needs a list of items, then a function to run for each`);
  const list = [...items];
  const unstarted = list.entries();
  const results = new Array<Result>(list.length);
  let failed = false;

  async function work(): Promise<void> {
    for (const [index, item] of unstarted) {
      if (failed) return;
      try {
        results[index] = await run.scope.inItem(`${call.name}/${index}/`, () => code(item, index));
      } catch (error) {
        failed = true;
        throw error;
      }
    }
  }

  await Promise.all(Array.from({ length: Math.min(concurrency, list.length) }, work));
  return results;
}
