// shop.ts
import { tool } from "ai";
import { EffectRefused } from "legate";
import { effectTool } from "legate/ai";
import { z } from "zod";

const orders = new Map([["A-1001", { item: "Kettle", cents: 4900 }]]);
export const refunds = new Map<string, number>();

export const findOrder = tool({
  description: "Look up an order",
  inputSchema: z.object({ order: z.string() }),
  execute: ({ order }) => ({ order, ...(orders.get(order) ?? { missing: true }) }),
});

export const refund = effectTool({
  description: "Refund an order",
  inputSchema: z.object({ order: z.string(), cents: z.int().positive() }),
  execute({ order, cents }, { key }) {
    if (cents > (orders.get(order)?.cents ?? 0)) throw new EffectRefused("That is more than was paid");
    refunds.set(key, cents); // A payment API takes this as its idempotency key.
    return { refunded: cents };
  },
});
