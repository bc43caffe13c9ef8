import { expect, onTestFinished, vi } from "vitest";
import { z } from "zod";
import { authSchema } from "../../src/config/auth.js";
import { createEgress } from "../../src/egress/index.js";
import { createIdentity } from "../../src/gate/identity/index.js";

export const PUBLIC_URL = "https://orders.example.com";

export const parseAuth = (auth) => authSchema(z.string()).parse(auth);

/** An egress that finds no public name, so it reaches only the loopback servers that a test configures. */
export function offlineEgress() {
  const egress = createEgress({ resolve: async () => [], dial: () => Promise.reject(new Error("Offline")) });
  onTestFinished(() => egress.close());
  return egress;
}

export const incoming = (headers = {}, rest = {}) => ({
  binding: "JSONRPC",
  method: "POST",
  url: "/rpc",
  headers,
  ...rest,
});

/** An identity made from `auth` as an operator writes it. `send` and `bearer` always give a promise. */
export async function identityFor(auth, options = {}) {
  const defaults = { auth: auth && parseAuth(auth), egress: offlineEgress(), baseUrls: () => [PUBLIC_URL] };
  const identity = await createIdentity({ replays: memoryReplayCache(), ...defaults, ...options });
  const send = async (headers = {}, rest = {}) => identity.authenticate(incoming(headers, rest));
  return { ...identity, send, bearer: async (token) => send({ authorization: `Bearer ${await token}` }) };
}

/** Matches a 401 with a challenge. */
export const refusal = (message: RegExp) => ({
  code: "UNAUTHENTICATED",
  message: expect.stringMatching(message),
  headers: { "www-authenticate": expect.any(String) },
});

/** Moves the clock forward for the rest of the test. Timers keep real time. */
export function advance(milliseconds: number) {
  vi.setSystemTime(Date.now() + milliseconds);
  onTestFinished(() => void vi.useRealTimers());
}

/** Stands in for the store's record of single-use values. */
export function memoryReplayCache() {
  const expiries = new Map();
  return {
    async claim(key, expiresAt) {
      if (expiries.get(key) >= Date.now()) return false;
      expiries.set(key, expiresAt);
      return true;
    },
  };
}
