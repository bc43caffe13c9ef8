/** Answers that an agent streams in many small chunks. */
import { expect, test } from "vitest";
import { textOf } from "../support/rest.js";
import { endOf, guarded } from "../support/upstream.js";

test("the peer's maxBytes limits each event, and not their sum", async () => {
  const { caller } = await guarded({ peer: { maxBytes: "16KiB" } });
  const task = await caller.send("count");
  expect(endOf(task)).toEqual(["COMPLETED", "completed"]);
  expect(textOf(task.artifacts[0])).toBe("word ".repeat(1000));
});

test("their sum is limited by the task's output", async () => {
  const { caller } = await guarded({ limits: { outputBytes: "64KiB" } });
  const task = await caller.send("count");
  expect(endOf(task)[0]).toBe("FAILED");
  expect(textOf(task.status.message)).toContain("limits.outputBytes");
});
