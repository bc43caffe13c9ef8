import { convertArrayToReadableStream, MockLanguageModelV3 } from "ai/test";
import { testAgent } from "legate/testing";
import { expect, it, onTestFinished } from "vitest";
import { assistant } from "./agent.js";
import { sampleBilling } from "./billing.js";

const say = (...words) => [
  { type: "text-start", id: "t" },
  ...words.map((delta) => ({ type: "text-delta", id: "t", delta })),
  { type: "text-end", id: "t" },
];
const call = (toolName, input) => ({ type: "tool-call", toolCallId: "call", toolName, input: JSON.stringify(input) });
const finish = { type: "finish", finishReason: { unified: "stop" }, usage: { inputTokens: {}, outputTokens: {} } };

/** Starts a chat with a model that gives these turns, picked by how often it has spoken in the prompt. */
async function chat(...turns) {
  const model = new MockLanguageModelV3({
    async doStream({ prompt }) {
      const turn = turns[prompt.filter(({ role }) => role === "assistant").length];
      return { stream: convertArrayToReadableStream([...turn, finish]) };
    },
  });
  const billing = sampleBilling();
  const agent = await testAgent(assistant(model, billing));
  onTestFinished(() => agent.close());
  const lastPrompt = () => JSON.stringify(model.doStreamCalls.at(-1).prompt);
  return { agent, model, billing, lastPrompt, task: await agent.send("Pay the hosting invoice") };
}

it("asks for one approval, pays once and repeats no finished turn, across a restart", async () => {
  const { agent, model, billing, task, lastPrompt } = await chat(
    [...say("Let me ", "look."), call("listInvoices", {})],
    [...say("Paying ", "INV-7."), call("payInvoice", { invoice: "INV-7", cents: 12_000 })],
    say("It is ", "paid."),
  );
  expect(task.approval.args).toEqual({ invoice: "INV-7", cents: 12_000 });
  expect(billing.payments.size).toBe(0);

  await agent.restart();
  await task.approve();
  expect(task).toMatchObject({ outcome: "completed", text: "Let me look.\nPaying INV-7.\nIt is paid." });
  expect([...billing.payments.values()]).toEqual([{ paid: "INV-7", cents: 12_000 }]);
  expect(model.doStreamCalls).toHaveLength(3);
  expect(lastPrompt()).toMatch(/Hosting.*paid/);
});

it("tells the model of a payment that was refused", async () => {
  const { task, lastPrompt } = await chat([call("payInvoice", { invoice: "INV-7", cents: 1 })], say("That failed."));
  expect((await task.approve()).effects).toMatchObject([{ status: "not_happened" }]);
  expect(lastPrompt()).toContain("No open invoice");
});

it("asks nobody to approve a call that does not fit its tool", async () => {
  const { task } = await chat([call("payInvoice", { cents: "all" })], say("Sorry."));
  expect(task).toMatchObject({ outcome: "completed", effects: [] });
});

it("pays nothing when the approver says no", async () => {
  const { task, billing } = await chat([call("payInvoice", { invoice: "INV-7", cents: 12_000 })]);
  expect((await task.deny()).outcome).toBe("rejected");
  expect(billing.payments.size).toBe(0);
});

it("fails when the model does, in place of ending on half an answer", async () => {
  const { task } = await chat([...say("The inv"), { type: "error", error: new Error("Overloaded") }]);
  expect(task).toMatchObject({
    outcome: "failed_before_effect",
    error: { message: expect.stringContaining("Overloaded") },
  });
});
