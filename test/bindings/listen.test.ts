import { setTimeout as sleep } from "node:timers/promises";
import { credentials } from "@grpc/grpc-js";
import { Agent, request } from "undici";
import { expect, onTestFinished, test, vi } from "vitest";
import { createPlaintextCheck } from "../../src/config/listeners.js";
import { createAuthority } from "../support/authority.js";
import {
  BINDINGS,
  call,
  checkHealth,
  collectGrpc,
  grpcClient,
  HEADERS,
  openGrpc,
  openHttp,
  SESSION,
  start,
  streamOf,
  TASK,
} from "../support/bindings.js";

test("a connection past the limit is closed, and those within it are still served", async () => {
  const GetTask = async () => {
    await expect(fetch(server.url)).rejects.toThrow();
    return TASK;
  };
  const server = await start({ maxConnections: 1, service: { GetTask } });
  expect((await call(server, "HTTP+JSON", "GetTask")).results).toEqual([TASK]);
});

test("without TLS, only loopback and the named proxies are trusted", () => {
  const trusts = createPlaintextCheck({ trustedProxies: ["10.0.0.0/8", "192.0.2.7", "fd00::/8"] });
  const trusted = ["127.0.0.1", "::1", "10.1.2.3", "::ffff:10.1.2.3", "192.0.2.7", "fd00::1"];
  const mapped = ["::ffff:127.0.0.1", "::ffff:192.0.2.7"];
  expect([...mapped, "::ffff:11.0.0.1", "::10.1.2.3"].filter(trusts)).toEqual(mapped);
  expect([...trusted, "11.0.0.1", "192.0.2.8", "fe80::1%eth0", ""].filter(trusts)).toEqual(trusted);
  expect(createPlaintextCheck({ tls: {}, trustedProxies: ["10.0.0.0/8"] })).toBeUndefined();
});

test("an address that is not trusted gets only the health checks", async () => {
  const routes = [{ method: "GET", path: "/healthz", public: true, handle: () => ({}) }];
  const server = await start({ trusts: () => false, routes });
  expect((await fetch(`${server.url}/healthz`)).status).toBe(200);
  expect((await call(server, "JSONRPC", "GetTask")).error.message).toContain("trustedProxies");
  expect((await call(server, "GRPC", "GetTask")).error).toBeDefined();
  expect(await checkHealth(server)).toBe("SERVING");
  expect(server.calls).toEqual([]);
});

test.each(["http", "grpc"])("an %s address in use gives a clear error", async (listener) => {
  const { host, port } = new URL((await start()).url);
  await expect(start({ [listener]: { host: "127.0.0.1", port: Number(port) } })).rejects.toMatchObject({
    code: "EADDRINUSE",
    message: expect.stringContaining(`Cannot listen on ${host}: the address is in use`),
  });
});

test.each(BINDINGS)("closing lets a %s response in flight finish, and accepts no more", async (binding) => {
  let closed;
  const GetTask = () => {
    closed = server.close();
    return sleep(50, TASK);
  };
  // A grace longer than the test's timeout shows that closing does not wait for idle connections.
  const server = await start({ service: { GetTask }, graceMs: 120_000 });
  expect((await call(server, binding, "GetTask")).results).toEqual([TASK]);
  await closed;
  await expect(fetch(server.url)).rejects.toThrow();
});

test("closing ends streams that outlast the grace", async () => {
  const streams = [streamOf([], { hold: true }), streamOf([], { hold: true })];
  const waiting = [...streams];
  const server = await start({ service: { SubscribeToTask: async () => waiting.pop() } });
  const grpc = call(server, "GRPC", "SubscribeToTask");
  const response = await openHttp(server, "JSONRPC", "SubscribeToTask", { id: "t" });
  await vi.waitFor(() => expect(waiting).toEqual([]), 10_000);
  await server.close();
  await expect(response.text()).rejects.toThrow();
  expect((await grpc).error).toBeDefined();
  await vi.waitFor(() => expect(streams.map((stream) => stream.closes)).toEqual([1, 1]), 10_000);
});

test("both listeners serve TLS, and show a client's certificate only if it is trusted", async () => {
  const [authority, stranger] = [await createAuthority(), await createAuthority("CN=Stranger")];
  const client = { type: "url", value: "spiffe://example.org/agent" };
  const seen = [];
  const authenticate = (incoming) => seen.push(incoming.peerCertificate()?.subjectAltName) && SESSION;
  const tls = { ...(await authority.issue({ type: "dns", value: "localhost" })), clientCa: authority.ca };
  const server = await start({ tls, endpoint: { authenticate } });
  for (const [identity, name] of [
    [await authority.issue(client), `URI:${client.value}`],
    [await stranger.issue(client), undefined],
    [{}, undefined],
  ]) {
    const dispatcher = new Agent({ connect: { ...identity, ca: authority.ca, servername: "localhost" } });
    onTestFinished(() => dispatcher.close());
    const channel = credentials.createSsl(
      ...[authority.ca, identity.key, identity.cert].map((pem) => pem && Buffer.from(pem)),
    );
    const grpc = grpcClient(server, channel, { "grpc.ssl_target_name_override": "localhost" });
    // A certificate is sent once, and must count for every request on its connection.
    for (let round = 0; round < 2; round++) {
      const { body } = await request(`${server.url}/tasks/t`, { dispatcher, headers: HEADERS });
      expect(await body.json()).toEqual(TASK);
      expect((await collectGrpc(openGrpc(grpc, "GetTask", { id: "t" }))).results).toEqual([TASK]);
      await new Promise(setImmediate);
    }
    expect(seen.splice(0)).toEqual([name, name, name, name]);
  }
});
