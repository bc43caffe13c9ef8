import { once } from "node:events";
import { skill } from "legate";
import { STORES } from "./stores.js";
import { BINDINGS } from "./wire.js";

/** Every store with every binding. */
export const EVERYWHERE = STORES.flatMap((kind) => BINDINGS.map((binding) => [kind, binding]));

export const reading = (run, more = {}) => skill({ description: "Reads", effect: "read", run, ...more });
export const writing = (run, more = {}) => skill({ description: "Writes", effect: "write", run, ...more });
export const replying = (reply, more = {}) => skill({ description: "Replies", effect: "read", reply, ...more });

export const echo = reading((text) => text);
export const asking = reading((_, task) => task.ask("colour", "Which colour?"));
export const untilAborted = (_, task) => once(task.signal, "abort");

/** A task's or a status event's state, without its prefix. */
export const stateOf = (task) => task?.status.state.replace("TASK_STATE_", "");
export const resultOf = (task) => task.artifacts?.find(({ name }) => name === "result")?.parts[0];
export const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));
