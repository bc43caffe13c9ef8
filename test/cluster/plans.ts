import { AGENTS } from "./cluster.js";
import { PACE_MS } from "./model.js";

/** How often each skill is asked for. Only a deploy asks for `order`. */
const MIX = {
  ...{ echo: 8, pay: 8, ask: 4, post: 4, once: 4, erase: 4, relay: 3, file: 1 },
  ...{ write: 3, emit: 2, pipe: 4, lookup: 2, submit: 6 },
};
const SKILLS = Object.entries(MIX).flatMap(([skill, share]) => Array(share).fill(skill));
const GUARDED = ["lookup", "submit"];
const STREAMING = ["write", "emit", "pipe", ...GUARDED];
/** A stream of this many tokens takes over 6 s. */
const LONG_TOKENS = 320;

/** Gives a function that plans the next task, with any fields that it is given. */
export function planner(callers, { random, longStreams }) {
  const oneIn = (count) => random.below(count) === 0;
  let count = 0;

  function streamPlan() {
    const long = longStreams && oneIn(6);
    const tokens = long ? LONG_TOKENS + random.below(130) : 5 + random.below(longStreams ? 60 : 15);
    return {
      tokens,
      steady: oneIn(2),
      send: oneIn(5) ? "blocking" : random.among(["immediate", "streaming"]),
      breakEvery: random.among([long ? 60 : 7, long ? 150 : 20, Number.POSITIVE_INFINITY]),
      cancelAfter: oneIn(6) ? random.below(tokens * PACE_MS) : undefined,
      /** The event after which it `peeks` with GetTask, or a second reader `joins`. */
      peekAt: 2 + random.below(tokens),
      peeks: oneIn(2),
      joins: oneIn(3),
      // A webhook takes a request for each token.
      hooked: tokens < 30 && oneIn(5),
    };
  }

  return ({ skill = random.among(SKILLS), ...fixed } = {}) => {
    const agent = !GUARDED.includes(skill) ? AGENTS.hosted : oneIn(3) ? AGENTS.polled : AGENTS.streaming;
    return {
      name: `task-${String(count++).padStart(6, "0")}`,
      caller: random.among(callers.filter((caller) => caller.agent === agent)),
      skill,
      send: random.among(["blocking", "immediate", "streaming"]),
      repeats: oneIn(3),
      breakEvery: random.among([2, 5, Number.POSITIVE_INFINITY]),
      cancelAfter: oneIn(8) ? random.below(200) : undefined,
      decision: oneIn(4) ? "deny" : "approve",
      hooked: oneIn(5),
      lists: oneIn(10),
      ...(STREAMING.includes(skill) && streamPlan()),
      ...fixed,
    };
  };
}
