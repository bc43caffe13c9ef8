// model.ts
import { simulateReadableStream } from "ai";
import { MockLanguageModelV3 } from "ai/test";

/** Chooses what to say, and which tool to call, from the last message. */
function decide(last: string, all: string): [text: string, toolName?: string, input?: object] {
  const cents = Number(/(?:"cents":|make it )(\d+)/.exec(last)?.[1]);
  const order = (cents ? all : last).match(/A-\d+/g)?.at(-1);
  if (last.includes('"refunded"')) return ["Your refund is on its way."];
  if (last.includes('"toolName":"refund"')) return ["Sorry, I could not refund it."];
  if (cents) return ["I will ask for a refund.", "refund", { order, cents }];
  if (!order || last.includes('"missing"')) return ["What is your order number?"];
  return ["Let me look up that order.", "findOrder", { order }];
}

export const mockModel = new MockLanguageModelV3({
  async doStream({ prompt }) {
    const [text, toolName, input] = decide(JSON.stringify(prompt.at(-1)), JSON.stringify(prompt));
    const chunks = [
      { type: "text-start", id: "1" },
      ...text.split(/(?= )/).map((delta) => ({ type: "text-delta", id: "1", delta })),
      { type: "text-end", id: "1" },
      ...(toolName ? [{ type: "tool-call", toolCallId: "1", toolName, input: JSON.stringify(input) }] : []),
      {
        type: "finish",
        finishReason: { unified: toolName ? "tool-calls" : "stop" },
        usage: { inputTokens: {}, outputTokens: {} },
      },
    ];
    return { stream: simulateReadableStream({ chunks: chunks as never[], chunkDelayInMs: 30 }) };
  },
});
