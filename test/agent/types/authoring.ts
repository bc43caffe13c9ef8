/** Checked by the compiler and never run. An expected error that does not occur is itself an error. */
import { agent, type Caller, skill } from "legate";
import { z } from "zod";

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
/** Compiles only if the value has exactly this type, which `any` does not. */
declare function exactly<Expected>(): <Actual>(
  value: Actual,
  ...same: Same<Actual, Expected> extends true ? [] : [never]
) => void;

const description = "A skill";
const input = z.object({ id: z.string(), days: z.int().default(1) });
const output = z.object({ level: z.enum(["low", "high"]), notes: z.array(z.string()) });
type Input = { id: string; days: number };

const typed = skill({
  description,
  effect: "read",
  input,
  output,
  authorize(value, caller) {
    exactly<Input>()(value);
    exactly<Caller>()(caller);
    return true;
  },
  async run(value, task) {
    exactly<Input>()(value);
    const count = await task.step("count", async () => value.days);
    exactly<number>()(count);
    exactly<string>()(await task.ask("why", "Why?"));
    exactly<Input>()(await task.ask("what", "What?", { schema: input }));
    exactly<string>()(
      await task.stream("text", async function* () {
        yield "a";
      }),
    );
    const own = await task.stream("own", async ({ emit }) => {
      await emit("a");
      return value.days;
    });
    exactly<number>()(own);
    // @ts-expect-error A read skill has no effects.
    await task.effect("pay", { args: 1, run: () => 1 });
    return value.days > 9 ? task.reject("Too long") : { level: "low", notes: ["fine"] };
  },
});

skill({ description, effect: "read", run: (text) => exactly<string>()(text) });
skill({ description, effect: "read", input, reply: (value) => exactly<Input>()(value) });
// @ts-expect-error Not one of the output's levels.
skill({ description, effect: "read", output, run: () => ({ level: "medium", notes: [] }) });
// @ts-expect-error The output is missing a field.
skill({ description, effect: "read", output, reply: async () => ({ level: "low" }) });

skill({
  description,
  effect: "write",
  async run(_, task) {
    await task.artifact("note", "Any skill can do this");
    // @ts-expect-error Needs resumable.
    await task.step("load", () => 1);
    // @ts-expect-error Needs resumable.
    await task.ask("why", "Why?");
    // @ts-expect-error Needs resumable.
    await task.effect("pay", { args: 1, run: () => 1 });
  },
});

skill({
  description,
  effect: "external_write",
  resumable: true,
  async run(text, task) {
    const cents = await task.step("price", () => text.length);
    exactly<string>()(await task.effect("pay", { args: { cents }, run: (args) => args.cents.toFixed() }));
  },
});

// @ts-expect-error The effect is required.
skill({ description, run: () => "a" });
// @ts-expect-error Only a read skill replies.
skill({ description, effect: "write", reply: () => "a" });
// @ts-expect-error Only a read skill takes repeats as new work.
skill({ description, effect: "write", deduplicate: false, run: () => "a" });

agent({ name: "A", description, version: "1", skills: { typed }, defaultSkill: "typed" });
// @ts-expect-error No such skill.
agent({ name: "A", description, version: "1", skills: { typed }, defaultSkill: "other" });
