import { EffectRefused } from "legate";

export type Billing = ReturnType<typeof sampleBilling>;

/** A billing system in memory. A payment that repeats a key gives the first receipt again. */
export function sampleBilling() {
  const open = new Map([
    ["INV-7", { invoice: "INV-7", subject: "Hosting", cents: 12_000 }],
    ["INV-8", { invoice: "INV-8", subject: "Coffee", cents: 3_400 }],
  ]);
  const payments = new Map<string, { paid: string; cents: number }>();
  return {
    payments,
    invoices: () => [...open.values()],
    pay({ invoice, cents }: { invoice: string; cents: number }, key: string) {
      if (!payments.has(key)) {
        if (open.get(invoice)?.cents !== cents) throw new EffectRefused("No open invoice has that number and amount");
        open.delete(invoice);
        payments.set(key, { paid: invoice, cents });
      }
      return payments.get(key);
    },
  };
}
