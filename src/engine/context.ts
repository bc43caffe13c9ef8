import type { NodeContext } from "./options.js";
import type { Runner } from "./runner.js";
import type { Scheduler } from "./scheduler.js";
import type { Streams } from "./watch/streams.js";

/** All parts of one agent's engine, for the code that serves requests. Runs get the smaller `RunContext`. */
export interface EngineContext extends NodeContext {
  streams: Streams;
  runner: Runner;
  scheduler: Scheduler;
}
