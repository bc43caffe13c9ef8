/** `task.stream` with an iterable, which every run reads again. */
import sql from "sql-template-tag";
import { describe, expect, test } from "vitest";
import { rowsOf, writing } from "../../support/effects.js";
import { newStore, STORES } from "../../support/stores.js";
import { deployed, world } from "./support.js";

/** A skill that streams these chunks. "?" asks a question in mid stream, and another is asked after the stream. */
const saying = (...chunks) =>
  writing(async (_, task) => {
    async function* source() {
      for (const chunk of chunks) yield chunk === "?" ? await task.ask("more", "Go on?").then(() => "") : chunk;
    }
    await task.stream("answer", source());
    await task.ask("then", "And now?");
  });

/** Every chunk that was sent, with "+" before one that appends and "$" after the last. */
async function sent(config) {
  const rows = await rowsOf({ config }, sql`SELECT output FROM task_log WHERE output IS NOT NULL ORDER BY position`);
  const entries = rows.flatMap(({ output }) => JSON.parse(`[${output}]`));
  return entries.map(
    ({ artifact, append, lastChunk }) => `${append ? "+" : ""}${artifact.parts[0].text}${lastChunk ? "$" : ""}`,
  );
}

describe.each(STORES)("on %s", (kind) => {
  test.each([
    ["the same text in other chunks is only continued", ["ab", "c", "?", "d"], ["a", "bcd", "?"], "abcd", ["+d", "+$"]],
    ["other text replaces it", ["ab", "?"], ["a", "x", "?", "y"], "axy", ["ax", "+y", "+$"]],
    ["shorter text replaces it", ["ab", "?"], ["a", "?"], "a", ["a$"]],
    ["no text clears it", ["ab", "?"], ["?"], "", ["$"]],
    ["a finished stream is not sent again", ["a", "b"], ["ab"], "ab", []],
    ["a finished stream is never appended to", ["a"], ["ab"], "ab", ["ab", "+$"]],
    ["a stream without text adds no artifact", [], [], undefined, []],
  ])("%s", async (_, first, second, text, resent) => {
    const config = await newStore(kind);
    const agent = await deployed(saying(...first), { kind, config });
    const task = await agent.send();
    const before = await sent(config);
    await agent.deploy(saying(...second));
    while (!task.outcome) await task.answer("yes");
    expect(task.task.artifacts?.[0].parts.map((part) => part.text).join("")).toBe(text);
    expect((await sent(config)).slice(before.length)).toEqual(resent);
  });

  test("a cancel replays through the stream to an effect's compensation", async () => {
    const { done, undoable } = world();
    const booking = writing((_, task) => {
      async function* source() {
        yield "Booking";
        await task.effect("book", undoable("book"));
        yield await task.ask("name", "For whom?");
      }
      return task.stream("answer", source());
    });
    const agent = await deployed(booking, { kind });
    const task = await agent.send();
    await agent.restart();
    expect(await task.cancel()).toMatchObject({ outcome: "canceled", text: "Booking" });
    expect(done).toEqual(["book", "undo book"]);
  });
});
