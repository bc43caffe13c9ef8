// Three agents in a row. Each holds fewer scopes than the one that asks it.
import { agent, skill } from "legate";
import { z } from "zod";

const Order = z.object({ orderId: z.string() });

/** Each agent tells `seen` who its caller is, as its gate made that out from the token. */
export const createAgents = (seen) => ({
  support: agent({
    name: "support",
    description: "Answers customers",
    version: "1.0.0",
    skills: {
      advise: skill({
        description: "Say whether an order can be refunded",
        effect: "read",
        scopes: ["support.ask", "orders.read", "fraud.score"],
        peers: ["orders"],
        input: Order,
        async run(order, task) {
          seen("support", task.caller);
          const { refundable } = await task.delegate("check", {
            peer: "orders",
            input: order,
            output: z.object({ refundable: z.boolean() }),
            scopes: ["orders.read", "fraud.score"],
          });
          return `Order ${order.orderId} ${refundable ? "can" : "cannot"} be refunded.`;
        },
      }),
    },
  }),

  orders: agent({
    name: "orders",
    description: "Knows about orders",
    version: "1.0.0",
    skills: {
      check: skill({
        description: "Check an order for a refund",
        effect: "read",
        scopes: ["orders.read", "fraud.score"],
        peers: ["fraud"],
        input: Order,
        async run(order, task) {
          seen("orders", task.caller);
          const { risk } = await task.delegate("screen", {
            peer: "fraud",
            input: { ...order, cents: 4200 },
            output: z.object({ risk: z.number().min(0).max(1) }),
            scopes: ["fraud.score"],
            redelegate: false,
          });
          return { refundable: risk < 0.8 };
        },
      }),
    },
  }),

  fraud: agent({
    name: "fraud",
    description: "Scores refunds",
    version: "1.0.0",
    skills: {
      score: skill({
        description: "Score the risk of a refund",
        effect: "read",
        scopes: ["fraud.score"],
        input: Order.extend({ cents: z.int() }),
        run({ cents }, task) {
          seen("fraud", task.caller);
          return { risk: Math.min(cents / 100_000, 1) };
        },
      }),
    },
  }),
});
