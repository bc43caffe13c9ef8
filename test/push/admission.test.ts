import { once } from "node:events";
import { connect } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { webhookReceiver } from "../../src/client/index.js";
import { parseConfig } from "../../src/config/index.js";
import { createEgress } from "../../src/egress/index.js";
import { generateSigningJwk, importSigningKey } from "../../src/keys/signing-key.js";
import { OriginRateLimiter } from "../../src/push/origin-rate-limiter.js";
import { WebhookUrlVerifier } from "../../src/push/url-verifier.js";
import { loopback } from "../support/loopback.js";

const HOOK = "https://hook.test/in";
const key = await importSigningKey(await generateSigningJwk());

/** The address is only data: whatever it is, the fake dialer connects to this test's own server. */
async function admitting(listener, { address = "93.184.215.14", push = {} } = {}) {
  const server = await loopback(listener);
  const dial = vi.fn(async () => {
    const socket = connect(server.port, "127.0.0.1");
    await once(socket, "connect");
    return socket;
  });
  const egress = createEgress({ resolve: async () => [address], dial, allow: [server.url] });
  onTestFinished(() => egress.close());
  const settings = parseConfig({ push }).push;
  const context = { egress, settings, signingKey: () => key, publicUrl: () => "https://agent.test" };
  const admission = new WebhookUrlVerifier(context, new OriginRateLimiter(context));
  const admit = (config = {}, owner = "a") => admission.admit({ url: HOOK, ...config, by: { owner } }, "url");
  return { admit, server, dial };
}

const echo = (request, response) => response.end(request.headers["legate-challenge"]);

test("an unlisted receiver is challenged once for each owner and URL", async () => {
  const { admit, server } = await admitting(echo);
  expect([await admit(), await admit()]).toEqual(["https://hook.test", "https://hook.test"]);
  expect(server.seen.requests).toBe(1);
  await admit({}, "b");
  await admit({ url: `${HOOK}/other` });
  expect(server.seen.requests).toBe(3);
});

test.each([
  ["accepts anything", (_request, response) => response.end("ok")],
  ["reflects the request", (request, response) => request.pipe(response)],
  ["echoes in an error", (request, response) => echo(request, response.writeHead(400))],
  ["redirects", (_request, response) => response.writeHead(307, { location: "/in" }).end()],
  ["hangs up", (request) => request.destroy()],
])("a receiver that %s is refused, with the ways to pass", async (_how, listener) => {
  const { admit } = await admitting(listener);
  await expect(admit()).rejects.toThrow(/^url did not echo.*Legate-Challenge.*egress\.allow.*push\.challenge: false/);
});

test("an operator can list an origin, or admit all public ones", async () => {
  const listed = await admitting(echo);
  const open = await admitting(echo, { push: { challenge: false } });
  await listed.admit({ url: listed.server.url });
  await open.admit();
  expect([listed.server.seen.requests, open.server.seen.requests]).toEqual([0, 0]);
});

test("admitting all public origins admits no private one, and no plain HTTP", async () => {
  const { admit, dial } = await admitting(echo, { address: "10.0.0.1", push: { challenge: false } });
  await expect(admit()).rejects.toThrow("is not a public address");
  await expect(admit({ url: "http://hook.test/" })).rejects.toThrow("is not HTTPS");
  expect(dial).not.toHaveBeenCalled();
});

test("the receiving helper passes the challenge for its own webhooks only", async () => {
  const receiver = webhookReceiver({ url: HOOK, keys: { keys: [key.publicJwk] } });
  const { admit } = await admitting(async (request, response) => {
    const { status, body } = await receiver.receive({ headers: request.headers, body: request });
    response.writeHead(status).end(body);
  });
  await expect(admit({ token: "guessed" })).rejects.toThrow("did not echo");
  expect(await admit(await receiver.create())).toBe("https://hook.test");
});
