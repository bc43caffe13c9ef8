import { type LanguageModel, type ModelMessage, streamText, type ToolResultPart, tool } from "ai";
import { agent, EffectRefused, type ResumableTask, skill } from "legate";
import { z } from "zod";
import { type Billing, sampleBilling } from "./billing.js";

const MAX_TURNS = 8;
const payment = z.object({ invoice: z.string(), cents: z.int().positive() });

// No tool has `execute`: the model only chooses. The handler acts, between turns, where Legate can see it.
const tools = {
  listInvoices: tool({ description: "List the open invoices", inputSchema: z.object({}) }),
  payInvoice: tool({ description: "Pay an invoice. A person approves it first", inputSchema: payment }),
};

export function assistant(model: LanguageModel, billing: Billing) {
  /** One turn of the model. Its text streams to the caller, and what it said is stored, so no finished turn is repeated. */
  const think = (task: ResumableTask, name: string, messages: ModelMessage[]) =>
    task.stream(name, async ({ signal, emit }) => {
      const turn = streamText({ model, tools, messages, abortSignal: signal, onError() {} });
      await emit(turn.fullStream);
      // The SDK itself answers a call that does not fit its tool, among the messages.
      const calls = (await turn.toolCalls).filter((call) => !call.invalid);
      return {
        said: (await turn.response).messages,
        calls: calls.map(({ toolCallId, toolName, input }) => ({ toolCallId, toolName, input })),
        done: (await turn.toolCalls).length === 0,
      };
    });

  async function use(task: ResumableTask, name: string, toolName: string, input: unknown): Promise<unknown> {
    if (toolName === "listInvoices") return task.step(name, () => billing.invoices());
    const args = payment.parse(input);
    try {
      return await task.effect(name, {
        args,
        run: (args, { key }) => billing.pay(args, key),
        idempotent: true,
        once: `invoice:${args.invoice}`,
      });
    } catch (error) {
      if (error instanceof EffectRefused) return { refused: error.message };
      throw error;
    }
  }

  const chat = skill({
    description: "Answer questions about invoices, and pay them",
    effect: "external_write",
    resumable: true,
    examples: ["Pay the hosting invoice"],
    async run(text, task) {
      const messages: ModelMessage[] = [{ role: "user", content: text }];
      for (let turn = 1; turn <= MAX_TURNS; turn++) {
        const { said, calls, done } = await think(task, `turn-${turn}`, messages);
        if (done) return;
        const results: ToolResultPart[] = [];
        // Calls are named by their place, since a model's own ids need not be unique.
        for (const [index, { toolCallId, toolName, input }] of calls.entries()) {
          const value = JSON.stringify(await use(task, `${toolName}-${turn}-${index + 1}`, toolName, input));
          results.push({ type: "tool-result", toolCallId, toolName, output: { type: "text", value } });
        }
        messages.push(...said);
        if (results.length > 0) messages.push({ role: "tool", content: results });
      }
      throw new Error(`The model did not finish in ${MAX_TURNS} turns`);
    },
  });
  return agent({ name: "Assistant", description: "Looks after invoices", version: "1.0.0", skills: { chat } });
}

// A model's id goes through the AI SDK's gateway, which reads AI_GATEWAY_API_KEY. Any provider's model works as well.
export default assistant(process.env.MODEL ?? "anthropic/claude-sonnet-4.5", sampleBilling());
