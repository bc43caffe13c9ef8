/** A model's stream that is cut is not an answer. */
import { streamText } from "ai";
import { convertArrayToReadableStream, MockLanguageModelV3 } from "ai/test";
import { describe, expect, test } from "vitest";
import { writing } from "../../support/effects.js";
import { STORES } from "../../support/stores.js";
import { deployed } from "./support.js";

/** The AI SDK's own stream, from a model that says "Half" and then ends for this reason, or for none. */
function answering(reason) {
  const finish = { type: "finish", finishReason: { unified: reason }, usage: { inputTokens: {}, outputTokens: {} } };
  const parts = [
    { type: "text-start", id: "t" },
    { type: "text-delta", id: "t", delta: "Half" },
    { type: "text-end", id: "t" },
    ...(reason === "none" ? [] : [finish]),
  ];
  const model = new MockLanguageModelV3({ doStream: async () => ({ stream: convertArrayToReadableStream(parts) }) });
  return streamText({ model, prompt: "Go", onError() {} });
}

describe.each(STORES)("on %s", (kind) => {
  test.each([
    ["returned", (turn) => turn.fullStream],
    ["emitted", (turn, emit) => emit(turn.fullStream)],
    ["emitted and not awaited", (turn, emit) => void emit(turn.fullStream)],
  ])("a stream that is %s completes only if the model finished", async (_, source) => {
    const chat = writing((reason, task) => task.stream("result", ({ emit }) => source(answering(reason), emit)));
    const agent = await deployed(chat, { kind });
    for (const reason of ["stop", "length"])
      expect(await agent.send(reason)).toMatchObject({ outcome: "completed", text: "Half" });
    for (const reason of ["other", "error", "content-filter", "none"])
      expect((await agent.send(reason)).outcome, reason).toBe("failed_before_effect");
  });

  test.each([
    ["a UI message stream", () => answering("stop").toUIMessageStream()],
    ["another SDK's events", () => convertArrayToReadableStream([{ type: "response.output_text.delta", delta: "Hi" }])],
    ["bytes", () => new Blob(["Hi"]).stream()],
  ])("%s is an authoring error", async (_, source) => {
    const chat = writing((_, task) => task.stream("answer", source).catch(() => "caught"));
    const task = await (await deployed(chat, { kind })).send();
    expect([task.outcome, task.statusText]).toEqual(["failed_before_effect", expect.stringContaining("fullStream")]);
  });
});
