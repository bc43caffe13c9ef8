import type { HighChurnMap } from "./high-churn-map.js";
import type { NodeContext } from "./options.js";
import type { Runner } from "./runner.js";
import type { Scheduler } from "./scheduler.js";
import type { Streams } from "./watch/streams.js";

/** All parts of one agent's engine, for the code that serves requests. Runs get the smaller `RunContext`. */
export interface EngineContext extends NodeContext {
  /** By idempotency key, the sends that must be stored or refused before a copy is looked at. */
  accepting: HighChurnMap<string, Promise<unknown>>;
  streams: Streams;
  runner: Runner;
  scheduler: Scheduler;
}
