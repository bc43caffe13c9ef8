import type { Egress } from "../../egress/index.js";
import { getJson } from "../identity/key-sets.js";
import type { Decide } from "../policy.js";

/** Calls a service that speaks Open Policy Agent's data API: posts `{ input }`, and expects `{ result: true }`. */
export function decisionService(
  { url, headers, plaintext }: { url: string; headers: Record<string, string>; plaintext: boolean },
  egress: Egress,
): Decide {
  const service = egress.configured(url, { plaintext });
  const request = { method: "POST" as const, headers: { ...headers, "content-type": "application/json" } };
  return async (input, { signal }) => {
    const answer = await getJson(service, url, { ...request, body: JSON.stringify({ input }), signal });
    return (answer as { result?: unknown } | null)?.result === true;
  };
}
