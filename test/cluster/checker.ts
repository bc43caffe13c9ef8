import { isDeepStrictEqual } from "node:util";
import { follow } from "./cluster.js";

/** Compares what clients were told, and what the world saw, with the store. Gives the faults, and the final tasks. */
export async function check(caller, seen, effects) {
  const faults = effects.filter((line, at) => effects.indexOf(line) < at).map((line) => `effect repeated: ${line}`);
  const tasks = [];
  for (const told of seen) {
    const fault = (text) => faults.push(`${told.skill} ${told.name}: ${text}`);
    for (const error of told.errors) fault(error);
    const task = await caller.get(told.id).catch((error) => void fault(`acknowledged task lost: ${error.message}`));
    if (!task) continue;
    tasks.push(task);
    if (told.repeatedAs !== told.id) fault("a repeated send made another task");
    if (told.ended && !isDeepStrictEqual(task.status, told.ended)) {
      fault(`terminal state changed from ${told.ended.state} to ${task.status.state}`);
      continue;
    }

    const ids = told.events.map((event) => event.id);
    if (ids.some((id, at) => id !== at + 2)) fault(`gap or repeat in the stream: ${ids}`);
    const replayed = { id: told.id, events: [], asked: true };
    const broken = (error) => fault(`the stored stream cannot be read to its end: ${error.message}`);
    if (told.ended) await follow(caller, replayed, { signal: AbortSignal.timeout(5000) }).catch(broken);
    if (told.ended && !isDeepStrictEqual(replayed.events, told.events)) fault("the stream differs from the stored one");

    const { outcome } = task.metadata?.legate ?? {};
    const done = effects.filter((line) => line.startsWith(`${told.name} `)).length;
    const expected = { completed: { pay: 2, once: 1 }[told.skill] ?? 0, failed_before_effect: 0 }[outcome] ?? done;
    if (done !== expected) fault(`${outcome}, with ${done} effects`);
  }
  const { totalSize } = await caller.list();
  if (totalSize !== seen.length) faults.push(`${seen.length} tasks were sent, and ${totalSize} are listed`);
  return { faults, tasks };
}
