import { EffectRefused } from "legate";

export interface Offer {
  id: string;
  seller: string;
  cents: number;
}

/** What the shop has recorded under a key. */
export interface Receipt {
  id: string;
}

export type Shop = ReturnType<typeof shopAt>;

/** A client of the shop and its payment service. */
export function shopAt(url: string) {
  async function request<T>(method: string, path: string, signal: AbortSignal, body?: object): Promise<T> {
    const response = await fetch(url + path, { method, signal, body: JSON.stringify(body) });
    // Only these say that nothing was done. After any other failure, a write may have got through.
    if (response.status === 402 || response.status === 410) throw new EffectRefused(await response.text());
    if (!response.ok) throw new Error(`The shop answered ${response.status} to ${method} ${path}`);
    return response.json() as Promise<T>;
  }
  type Context = { key: string; signal: AbortSignal };
  const ledger = (name: string) => ({
    create: (body: object, { key, signal }: Context) => request<Receipt>("PUT", `/${name}/${key}`, signal, body),
    find: (_body: object, { key, signal }: Context) => request<Receipt | null>("GET", `/${name}/${key}`, signal),
  });
  return {
    offers: (item: string, signal: AbortSignal) =>
      request<Offer[]>("GET", `/offers/${encodeURIComponent(item)}`, signal),
    charges: ledger("charges"),
    refunds: ledger("refunds"),
    orders: ledger("orders"),
  };
}
