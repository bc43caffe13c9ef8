/** Generated agents deliver one answer in different ways. No reader may take a part of it for the whole. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { SCALE, SEED } from "../../support/fuzz.js";
import { ANSWER, CARRIERS, makesTask } from "./agent.js";
import { READERS } from "./readers.js";

const AGENTS = 150 * SCALE;
const AT_ONCE = 50;

const cut = (places) => [0, ...places].map((from, n) => ANSWER.slice(from, places[n]));
const mostly = (usual, ...others) => fc.oneof(fc.constant(usual), fc.constantFrom(...others));
const seldom = fc.nat(5).map((n) => n === 0);

const agents = fc
  .record(
    {
      card: fc.constantFrom("v10", "v10", "v10", "v03", "v03", "v10polled", "v03polled"),
      pieces: fc.subarray([...Array(ANSWER.length).keys()].slice(1), { maxLength: 6 }).map(cut),
      carrier: fc.constantFrom(...Object.keys(CARRIERS).filter((name) => !/^(throws|rejects|asks)/.test(name))),
      store: mostly("parts", "fragments", "last", "nothing", "forgets"),
      fault: fc.constantFrom("none", "breaks", "breaks", "closes", "garbage", "omits", "repeats", "late", "stays open"),
      at: fc.nat(3),
      subscription: fc.constantFrom("snapshot", "snapshot", "bare", "python", "refused"),
      framing: mostly("events", "unterminated", "lines"),
      refusesStreams: seldom,
      sloppy: seldom,
    },
    { noNullPrototype: true },
  )
  .filter(canBeJudged);

const isStreamed = ({ card, refusesStreams }) => !card.endsWith("polled") && !refusesStreams;
const storesAll = ({ store }) => store === "parts" || store === "fragments";
const interrupts = ({ fault }) => ["breaks", "closes", "garbage"].includes(fault);

/** Leaves out the agents from which no reader could learn that something is missing, or that they have finished. */
function canBeJudged(habits) {
  const { carrier, store, fault, at, subscription, framing } = habits;
  const edits = fault === "omits" || fault === "repeats";
  // Two Messages that repeat a text cannot be told from two pieces of one.
  if (carrier === "messages with the text so far" && habits.pieces.length === 2) return false;
  if (fault === "stays open" && (framing === "unterminated" || !makesTask(habits))) return false;
  // Messages are stored nowhere, so their stream is the only word on them.
  if (!makesTask(habits)) return !edits && fault !== "closes";
  if (carrier === "final message") return isStreamed(habits) && (fault === "none" || fault === "late");
  // A subscription that changes the stored task has done so before it shows what kind it is. 0.3 needs none.
  if (subscription === "python" && !habits.card.startsWith("v03")) return false;
  // One artifact that nothing marks as unfinished is taken as it comes, so that a plain send is one request.
  if (carrier === "replacements" && fault === "omits" && habits.pieces.length === 2) return false;
  // A Task that shows only a chunk which has not been streamed yet looks like a replacement.
  if (carrier === "chunks, then a Task" && store === "last" && fault === "late") return false;
  if (storesAll(habits)) return true;
  if (!isStreamed(habits) || edits || carrier === "snapshots") return false;
  // A store that drops content gives itself away only to a reader that has seen some, and cannot hold a wrong answer.
  return !interrupts(habits) || store === "forgets" || (store === "nothing" && at > 0 && framing !== "unterminated");
}

/** Whether the whole answer can be had, so that an error is not good enough. */
function canBeRead(habits) {
  if (!interrupts(habits) || !isStreamed(habits)) return true;
  // The first event of a stream that is cut off in the middle of it names no task.
  return makesTask(habits) && storesAll(habits) && !(habits.framing === "unterminated" && habits.at === 0);
}

test.each(Object.keys(READERS))("%s returns the whole answer or an error, and sends the message once", async (name) => {
  const { agent, read } = await READERS[name]();
  const waiting = fc.sample(agents, { seed: SEED, numRuns: AGENTS, unbiased: true });
  const wrong = [];
  let whole = 0;
  async function work() {
    for (let habits = waiting.pop(); habits; habits = waiting.pop()) {
      const order = agent.order(habits);
      const got = await read(order);
      if (got.text === ANSWER) whole++;
      const right = got.text === ANSWER || (got.error !== undefined && !canBeRead(habits));
      if (!right || order.runs !== 1) wrong.push(JSON.stringify({ got, ...habits, methods: order.methods }));
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  expect(wrong).toEqual([]);
  expect(whole).toBeGreaterThan(AGENTS * 0.8);
  expect(whole).toBeLessThan(AGENTS);
});
