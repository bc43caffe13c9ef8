import { agent, skill } from "legate";
import { z } from "zod";
import { type Shop, shopAt } from "./shop.js";

/**
 * How to learn what became of a charge whose answer was lost. It depends on what the payment service offers: a key that
 * makes a repeat safe, a way to look a charge up, or neither.
 */
export type Recovery = "idempotent" | "reconcile" | "none";

export function purchasing(shop: Shop, recovery: Recovery = "idempotent") {
  const buy = skill({
    description: "Collect offers for an item, ask which to take, and buy it",
    effect: "external_write",
    resumable: true,
    scopes: ["purchases.make"],
    examples: ['{"item":"keyboard","requisition":"REQ-1"}'],
    input: z.object({ item: z.string().min(1), requisition: z.string().min(1) }),
    async run({ item, requisition }, task) {
      const offers = await task.step("offers", ({ signal }) => shop.offers(item, signal));
      if (offers.length === 0) return task.reject("Nobody offers that item");

      const listed = offers.map(({ id, seller, cents }) => `${id}: ${seller}, ${(cents / 100).toFixed(2)}`);
      const { offer } = await task.ask("choice", `Which offer? Answer {"offer": id}.\n${listed.join("\n")}`, {
        schema: z.object({ offer: z.enum(offers.map(({ id }) => id)) }),
      });
      const cents = offers.find(({ id }) => id === offer)?.cents;

      const charge = await task.effect("charge", {
        args: { requisition, offer, cents },
        run: shop.charges.create,
        idempotent: recovery === "idempotent",
        reconcile: recovery === "reconcile" ? shop.charges.find : undefined,
        once: `charge:${requisition}`,
        compensate: (_args, context) => shop.refunds.create({ charge: context.result.id }, context),
      });
      const order = await task.effect("order", {
        args: { item, offer, charge: charge.id },
        run: shop.orders.create,
        reconcile: shop.orders.find,
        idempotent: recovery === "idempotent",
      });
      return { order: order.id, charge: charge.id, cents };
    },
  });
  return agent({ name: "Purchasing", description: "Buys things, once approved", version: "1.0.0", skills: { buy } });
}

export default purchasing(shopAt(process.env.SHOP_URL ?? "http://127.0.0.1:4200"));
