import assert from "node:assert/strict";
import { agentOf, end } from "./stage.js";

const invoices = {
  belongsTo: (_id: string, _tenant: string) => true,
  get: (_id: string) => ({ payee: "north", cents: 4900 }),
};

function fakeBank() {
  const transfers: string[] = [];
  return {
    transfers,
    async transfer(_args: object, { idempotencyKey }: { idempotencyKey: string; signal: AbortSignal }) {
      if (!transfers.includes(idempotencyKey)) transfers.push(idempotencyKey);
      return { id: "T-1", declined: false };
    },
  };
}
type Bank = ReturnType<typeof fakeBank>;

// effects.md: export const payInvoice

const invoicing = (_bank: Bank) => agentOf({ payInvoice });

// testing.md: await crashTest(

const purchasing = agentOf({
  buy: skill({
    description: "Buy",
    effect: "external_write",
    resumable: true,
    async run(_, task) {
      await task.ask("offer", "Which offer?");
      return task.effect("order", { args: { cents: 4900 }, run: () => "Ordered" });
    },
  }),
});

// testing.md: testAgent(purchasing)

end();
