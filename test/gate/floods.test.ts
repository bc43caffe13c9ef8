import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { generateApiKey, hashApiKey } from "../../src/gate/identity/index.js";
import { ISSUER_FAILURES, LOCAL_FAILURES, throttleFailures } from "../../src/gate/identity/throttle.js";
import { bearer, expectDone, gated } from "../support/gate.js";
import { advance, identityFor } from "../support/identity.js";
import { createIssuer } from "../support/issuer.js";
import { loopback } from "../support/loopback.js";

vi.mock("node:timers/promises", async (original) => {
  const timers = await original();
  return { ...timers, setTimeout: vi.fn(timers.setTimeout) };
});

/** No time passes, so no turn comes back, and each wait is only noted. */
function stopTime() {
  const clock = vi.spyOn(performance, "now").mockReturnValue(performance.now());
  const waits = vi.mocked(sleep).mockClear().mockResolvedValue(undefined);
  onTestFinished(() => {
    clock.mockRestore();
    waits.mockReset();
  });
  return waits;
}

/** How many of these attempts got each answer, made one after another. */
async function tally(count, attempt) {
  const codes = {};
  for (let index = 0; index < count; index++) {
    const code = await attempt(index).then(
      () => "OK",
      (error) => error.code,
    );
    codes[code] = (codes[code] ?? 0) + 1;
  }
  return codes;
}

const most = ({ rate, burst }) => burst + 5 * rate;

test("checks that pass use nothing up, and after too many failures each waits for its turn", async () => {
  const waits = stopTime();
  const inTurn = throttleFailures({ rate: 1, burst: 3 });
  const fail = () => inTurn(() => Promise.reject({ code: "BAD" }));
  expect(await tally(100, () => inTurn(async () => {}))).toEqual({ OK: 100 });
  expect(await tally(5, fail)).toEqual({ BAD: 5 });
  expect(await inTurn(async () => "served")).toBe("served");
  expect(waits.mock.calls.map(([ms]) => Math.round(ms / 1000))).toEqual([1, 2, 3]);
  expect(await tally(10, fail)).toEqual({ BAD: 3, UNAVAILABLE: 7 });
});

test("a crowd of good credentials, each new to the node, is neither refused nor made to sleep", async () => {
  const issuer = await loopback((_, response) => response.end(JSON.stringify({ active: true, aud: "a", sub: "b" })));
  const introspection = { url: issuer.url, clientId: "a", clientSecret: "b" };
  const findApiKey = async (hash) => ({ hash, agent: "billing", tenant: "acme", scopes: [] });
  const issuers = [{ issuer: issuer.url, audience: "a", introspection }];
  const { bearer } = await identityFor({ issuers }, { findApiKey });
  const waits = stopTime();
  const crowd = [
    ...Array.from({ length: 1000 }, (_, index) => `good-${index}`),
    ...Array.from({ length: 5000 }, generateApiKey),
  ].map((credential) => bearer(credential).catch((error) => error));
  const refused = (await Promise.all(crowd)).filter((answer) => answer instanceof Error);
  expect([refused.length, waits.mock.calls.length]).toEqual([0, 0]);
});

test("forged tokens get a bounded number of signature checks, and callers who are known go past them", async () => {
  const [login, forger] = [await createIssuer(), await createIssuer()];
  const { bearer } = await identityFor({ issuers: [login.config] });
  const [held, expired] = [await login.token({ agent: "held" }), await login.token({ agent: "familiar", exp: 1 })];
  const forged = await forger.token({ agent: "held" });
  await bearer(held);
  await bearer(login.token({ agent: "familiar" }));

  stopTime();
  const checks = vi.spyOn(crypto.subtle, "verify").mockResolvedValue(false);
  const answers = await tally(most(LOCAL_FAILURES) + 100, () => bearer(forged));
  expect(checks.mock.calls.length).toBe(answers.UNAUTHENTICATED);
  expect(answers).toEqual({ UNAUTHENTICATED: most(LOCAL_FAILURES) + 1, UNAVAILABLE: 99 });
  checks.mockRestore();

  advance(61_000);
  expect(await tally(1, () => bearer(expired))).toEqual({ UNAUTHENTICATED: 1 });
  expect((await bearer(held)).caller.agent).toBe("held");
  expect((await bearer(login.token({ agent: "familiar" }))).caller.agent).toBe("familiar");
  await expect(bearer(login.token({ agent: "new" }))).rejects.toMatchObject({ headers: { "retry-after": "2" } });
});

test("unknown API keys get a bounded number of reads, and keys in use or in the configuration go past them", async () => {
  const [stored, listed] = [generateApiKey(), generateApiKey()];
  const grant = (key) => ({ hash: hashApiKey(key), agent: "billing", tenant: "acme", scopes: [] });
  const findApiKey = vi.fn(async (hash) => (hash === hashApiKey(stored) ? grant(stored) : undefined));
  const { bearer } = await identityFor({ apiKeys: [grant(listed)] }, { findApiKey });
  await bearer(stored);
  stopTime();
  await tally(most(LOCAL_FAILURES) + 100, () => bearer(generateApiKey()));
  expect(findApiKey.mock.calls.length).toBe(most(LOCAL_FAILURES) + 1);
  advance(61_000);
  expect(await tally(2, (index) => bearer([stored, listed][index]))).toEqual({ OK: 2 });
});

test("made-up opaque tokens reach the issuer a bounded number of times, and one in use goes past them", async () => {
  const issuer = await loopback(async (request, response) => {
    const active = (await request.toArray()).join("").includes("token=good&");
    response.end(JSON.stringify({ active, aud: "agent", sub: "billing" }));
  });
  const introspection = { url: issuer.url, clientId: "a", clientSecret: "b" };
  const { bearer } = await identityFor({ issuers: [{ issuer: issuer.url, audience: "agent", introspection }] });
  await bearer("good");
  stopTime();
  await tally(most(ISSUER_FAILURES) + 100, (index) => bearer(`bad-${index}`));
  expect(issuer.seen.requests).toBe(most(ISSUER_FAILURES) + 1);
  advance(61_000);
  expect((await bearer("good")).caller.agent).toBe("billing");
});

test("bad credentials write nothing to the log, and a good one from the same address is served", async () => {
  const server = await gated();
  const forged = await (await createIssuer()).token();
  const logged = server.logs.length;
  for (const token of [forged, generateApiKey(), "ey.ey.ey", "opaque"]) {
    for (let round = 0; round < 10; round++) expect((await server.send("JSONRPC", bearer(token))).status).toBe(401);
  }
  expect(server.logs.slice(logged)).toEqual([]);
  expectDone(await server.send("JSONRPC", bearer(await server.issuer.token())));
});
