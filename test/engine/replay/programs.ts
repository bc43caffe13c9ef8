/** Generated handlers. A program is a tree of calls on `task`, which `interpret` makes as an author would have. */
import fc from "fast-check";
import { EffectRefused } from "legate";
import pLimit from "p-limit";
import { z } from "zod";

const fail = (error) => Promise.reject(error);
const flaky = (id, outside) =>
  outside.failsFirst(id) ? fail(new EffectRefused("Busy", { retryAfter: 0 })) : undefined;
const retry = { backoff: 1 };
const limit = { key: "programs", concurrency: 1 };
const Anything = z.object({ id: z.number() });

/** Each is given the task, a number that is its own in the program, and what the test keeps of the outside world. */
const WORK = {
  step: (task, id) => task.step(`step ${id}`, () => ({ id, at: new Date(id) })).then(({ at }) => at.getTime()),
  failingStep: (task, id) => task.step(`step ${id}`, () => fail(Object.assign(new Error("No"), { status: id }))),
  retriedStep: (task, id, outside) => task.step(`step ${id}`, () => flaky(id, outside) ?? id, { retry, limit }),
  stream: (task, id) =>
    task.stream(`stream ${id}`, ({ emit }) =>
      emit("a")
        .then(() => emit("b"))
        .then(() => id),
    ),
  progress: (task, id) => task.progress(`progress ${id}`),
  artifact: (task, id) => task.artifact(`artifact ${id}`, { id }),
  history: (task) => task.conversation.history().then(({ length }) => length),
  tool: (task, id) => task.tool(`tool ${id}`, { tool: "box.echo", args: { id }, output: Anything }),
  delegate: (task, id) => task.delegate(`peer ${id}`, { peer: "peer", input: { id }, output: Anything }),
  effect: (task, id, outside) => task.effect(`effect ${id}`, outside.effect(id)),
  retriedEffect(task, id, outside) {
    const { args, run } = outside.effect(id);
    return task.effect(`effect ${id}`, { args, run: () => flaky(id, outside) ?? run(), retry, limit });
  },
  refusedEffect: (task, id) => task.effect(`effect ${id}`, { args: { id }, run: () => fail(new EffectRefused("No")) }),
};

const WAITS = {
  approvedEffect: (task, id, outside) => task.effect(`effect ${id}`, outside.effect(id, { review: true })),
  ask: (task, id) => task.ask(`ask ${id}`, `question ${id}`, { timeout: 2 ** 40 }),
  credential: (task, id) => task.credential(`credential ${id}`, { resource: "crm" }).then(({ length }) => length),
  sleep: (task, id, outside) => task.sleep(`sleep ${id}`, outside.timer(id)),
  callback(task, id, outside) {
    const hook = task.callback(`callback ${id}`, { timeout: 2 ** 40 });
    outside.expectPost(hook.url, id);
    return hook.wait();
  },
  missedCallback: (task, id, outside) => task.callback(`callback ${id}`, { timeout: outside.timer(id) }).wait(),
};

const leaf = (calls) => fc.constantFrom(...Object.keys(calls)).map((call) => ({ call }));

/**
 * With `timed`, each branch of a race begins with a sleep, and no two sums of sleeps are equal. The winner then does not
 * depend on how fast commits are, so different executions of one program must agree.
 */
export function programs({ timed }) {
  const { node } = fc.letrec((tie) => {
    const some = (of) => fc.array(of, { minLength: 2, maxLength: 3 });
    const sleepFirst = tie("node").map((rest) => ({ call: "sequence", of: [{ call: "sleep" }, rest] }));
    // Such a branch can lose after it has acted, and must then still be replayed as far as its effect.
    const actsThenWaits = leaf(WAITS).map((wait) => ({
      call: "sequence",
      of: [{ call: "sleep" }, wait, { call: "effect" }, { call: "sleep" }],
    }));
    const branch = fc.oneof(
      actsThenWaits,
      ...(timed ? [fc.constant({ call: "sleep" }), sleepFirst] : [tie("node"), tie("node")]),
    );
    return {
      node: fc.oneof(
        { maxDepth: 3, depthSize: "xlarge" },
        leaf({ ...WORK, ...WAITS }),
        fc.record({ call: fc.constantFrom("sequence", "all", "allSettled", "map"), of: some(tie("node")) }),
        fc.record({ call: fc.constantFrom("race", "any", "taskRace"), of: some(branch) }),
        fc.record({ call: fc.constantFrom("wrapped", "caught"), of: fc.tuple(tie("node")) }),
        fc.record({ call: fc.constant("limited"), of: some(leaf(WORK)) }),
      ),
    };
  });
  return fc
    .tuple(node, node)
    .map((of) => numbered({ call: "all", of: of.map((one) => ({ call: "caught", of: [one] })) }))
    .filter((program) => timersIn(program).length < 30);
}

function numbered(program) {
  let count = 0;
  const visit = ({ call, of }) => ({ call, id: ++count, of: of?.map(visit) });
  return visit(program);
}

export const timersIn = ({ call, id, of = [] }) =>
  ["sleep", "missedCallback"].includes(call) ? [id] : of.flatMap(timersIn);

export const callsIn = ({ call, of = [] }) => [call, ...of.flatMap(callsIn)];
export const EVERY_CALL = [
  ...Object.keys({ ...WORK, ...WAITS }),
  "sequence",
  "all",
  "allSettled",
  "map",
  "race",
  "any",
  "taskRace",
  "wrapped",
  "caught",
  "limited",
];

/** Runs a program. `outside.saw` is told of each call that settles, in the order in which the handler sees that. */
export function interpret({ call, id, of }, task, outside) {
  const run = (node) => interpret(node, task, outside);
  const combinators = {
    async sequence() {
      const values = [];
      for (const node of of) values.push(await run(node));
      return values;
    },
    all: () => Promise.all(of.map(run)),
    allSettled: async () => (await Promise.allSettled(of.map(run))).map(({ status }) => status),
    map: () => task.map(`map ${id}`, of, run, { concurrency: 1 + (id % 2) }),
    race: () => Promise.race(of.map(run)),
    any: () => Promise.any(of.map(run)),
    taskRace: () =>
      task.race(`race ${id}`, Object.fromEntries(of.map((node) => [`branch ${node.id}`, () => run(node)]))),
    async wrapped() {
      const value = await run(of[0]);
      for (let hop = 0; hop < id % 7; hop++) await null;
      return value;
    },
    async caught() {
      try {
        return await run(of[0]);
      } catch {
        return "caught";
      }
    },
    limited: () => pLimit(1 + (id % 2)).map(of, run),
  };
  if (of) return combinators[call]();
  return (WORK[call] ?? WAITS[call])(task, id, outside).then(
    (value) => outside.saw(id) ?? value ?? null,
    (error) => outside.saw(-id) ?? fail(error),
  );
}
