import { writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { createSecureContext } from "node:tls";
import { skill } from "legate";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { transportError } from "../../src/client/transport.js";
import { parseConfig } from "../../src/config/index.js";
import { createEgress } from "../../src/egress/index.js";
import { dialThrough } from "../../src/egress/proxy.js";
import { readProxyVariables } from "../../src/egress/proxy-variables.js";
import { createAuthority } from "../support/authority.js";
import { createIssuer } from "../support/issuer.js";
import { loopback, scratchFolder } from "../support/loopback.js";
import { spawnServer } from "../support/process.js";
import { startProxy } from "../support/proxy.js";
import { startOfficial } from "../support/sdk-servers.js";
import { host } from "../support/server.js";

// These are only data: the resolver and the direct dialer are fakes, and the proxy connects only to loopback.
const [PUBLIC, PUBLIC_V6] = ["93.184.215.14", "2606:4700::1111"];

const authority = await createAuthority();
const { ca } = authority;
const echo = (request, response) => request.pipe(response.setHeader("seen", JSON.stringify(request.headers)));

async function secureServer(name, listener = echo) {
  const names = [];
  const SNICallback = (servername, done) => done(null, void names.push(servername));
  const identity = await authority.issue({ type: "dns", value: name });
  return { ...(await loopback(createServer({ ...identity, SNICallback }, listener))), names };
}

function egressWith(env, { addresses = [], allow = [] } = {}) {
  const dial = vi.fn(async () => Promise.reject(new Error("No network")));
  const egress = createEgress({ proxy: readProxyVariables(env), resolve: async () => addresses, dial, allow });
  onTestFinished(() => egress.close());
  return { egress, dial };
}

afterEach(() => vi.unstubAllEnvs());

test("a server whose only way out is HTTPS_PROXY fetches an issuer's keys", async () => {
  const issuer = await createIssuer({ issuer: "https://login.test" });
  const { jwks, ...config } = issuer.config;
  const login = await secureServer("login.test", (request, response) => {
    const metadata = { issuer: "https://login.test", jwks_uri: "https://login.test/keys" };
    response
      .setHeader("content-type", "application/json")
      .end(JSON.stringify(request.url === "/keys" ? jwks : metadata));
  });
  const proxy = await startProxy({ "login.test:443": login.port });
  const file = join(scratchFolder(), "ca.pem");
  writeFileSync(file, ca);
  const env = { https_proxy: "", HTTPS_PROXY: proxy.url, no_proxy: "", NO_PROXY: "", NODE_EXTRA_CA_CERTS: file };
  const keys = { issuer: { ...issuer, config }, env, egress: { proxy: true } };
  const server = await spawnServer(new URL("../store/agent.js", import.meta.url), keys);
  expect(await (await server.as()).call("GET", "/tasks")).toMatchObject({ tasks: [] });
  expect(new Set(proxy.asked)).toEqual(new Set(["CONNECT login.test:443"]));
});

test("a configured origin is tunnelled by name, and never sees the proxy's password", async () => {
  const peer = await secureServer("peer.test");
  const routes = { "peer.test:443": peer.port, "impostor.test:443": peer.port };
  const proxy = await startProxy(routes, { login: "ada:p@ss" });
  const { egress } = egressWith({ HTTPS_PROXY: proxy.url.replace("//", "//ada:p%40ss@") });
  const post = (url) => egress.configured(url, { tls: { ca } }).request(url, { method: "POST", body: "hello" });
  const { body, headers } = await post("https://peer.test/a");
  expect([`${body}`, proxy.asked]).toEqual(["hello", ["CONNECT peer.test:443"]]);
  expect(headers.seen).not.toContain("authorization");
  await expect(post("https://impostor.test/")).rejects.toThrow("ERR_TLS_CERT_ALTNAME_INVALID");
});

test("a gRPC peer is tunnelled too", async () => {
  const official = await startOfficial();
  onTestFinished(official.close);
  const card = await (await fetch(`${official.url}/.well-known/agent-card.json`)).json();
  const grpc = card.supportedInterfaces.find(({ protocolBinding }) => protocolBinding === "GRPC");
  card.supportedInterfaces = [{ ...grpc, url: "http://peer.test:50051" }];
  const cards = await loopback((_, response) => response.end(JSON.stringify(card)));
  const routes = { "peer.test": cards.port, "peer.test:50051": Number(grpc.url.split(":").at(-1)) };
  const proxy = await startProxy(routes, { login: "ada:secret" });
  for (const name of ["no_proxy", "NO_PROXY"]) vi.stubEnv(name, "");
  vi.stubEnv("http_proxy", proxy.url.replace("//", "//ada:secret@"));
  const run = async (input, task) => (await task.delegate("ask", { peer: "peer", input, output: z.string() })).text;
  const relay = skill({ description: "Asks a peer", effect: "read", peers: ["peer"], run });
  const peer = { url: "http://peer.test", effect: "read", unsigned: true, plaintext: true };
  const server = await host({ relay }, { peers: { peer }, egress: { proxy: true } });
  expect((await (await server.as()).send("count")).artifacts[0].parts[0].text).toBe("one two three four five");
  expect(proxy.asked).toContain("CONNECT peer.test:50051");
});

test("plain HTTP is forwarded by HTTP_PROXY, and loopback never is", async () => {
  const server = await loopback(echo);
  const proxy = await startProxy({ "hooks.test:8080": server.port }, { login: "ada:secret" });
  const allow = ["http://hooks.test:8080", server.url];
  const { egress } = egressWith({ http_proxy: proxy.url.replace("http://", "ada:secret@") }, { allow });
  const { body, headers } = await egress.request("http://hooks.test:8080/a?b=c", { method: "POST", body: "hello" });
  expect([`${body}`, JSON.parse(headers.seen).host]).toEqual(["hello", "hooks.test:8080"]);
  await egress.request(server.url);
  await egress.configured(server.url).request(server.url);
  expect([proxy.asked, server.seen.requests]).toEqual([["POST http://hooks.test:8080/a?b=c"], 3]);
});

test("a caller's address is tunnelled to the IP addresses that were checked, and verified by its name", async () => {
  const hook = await secureServer("hook.test");
  const proxy = await startProxy({ [`${PUBLIC}:8443`]: hook.port });
  const env = { HTTPS_PROXY: proxy.url };
  const { egress, dial } = egressWith(env, { addresses: [PUBLIC_V6, PUBLIC] });
  await expect(egress.request("https://hook.test:8443/")).rejects.toThrow("UNABLE_TO_VERIFY_LEAF_SIGNATURE");
  expect(proxy.asked).toEqual([`CONNECT [${PUBLIC_V6}]:8443`, `CONNECT ${PUBLIC}:8443`]);
  expect([hook.names, dial.mock.calls]).toEqual([["hook.test"], []]);

  const trusting = dialThrough(readProxyVariables(env)(new URL("https://hook.test")), createSecureContext({ ca }));
  const socket = await trusting({ hostname: "hook.test", port: 8443, addresses: [PUBLIC] });
  expect(socket.destroy().authorized).toBe(true);
});

test("the proxy is not asked for a caller's address that is private, unresolved or in NO_PROXY", async () => {
  const proxy = await startProxy({});
  const env = { HTTPS_PROXY: proxy.url, NO_PROXY: "near.test" };
  for (const addresses of [["10.0.0.1"], []])
    await expect(egressWith(env, { addresses }).egress.request("https://hook.test/")).rejects.toThrow(
      "not a public address",
    );
  const { egress, dial } = egressWith(env, { addresses: [PUBLIC] });
  await expect(egress.request("https://a.near.test/")).rejects.toMatchObject({ code: "UNREACHABLE" });
  expect([proxy.asked, dial.mock.calls.length]).toEqual([[], 1]);
});

test("a proxy's refusal is explained without its address, and counts as nothing sent", async () => {
  const proxy = await startProxy({}, { login: "ada:secret" });
  const gone = await loopback(echo);
  await gone.stop();
  for (const [url, reason] of [
    [proxy.url, "the proxy answered 407: check the user name and password"],
    [gone.url, "the proxy cannot be reached: ECONNREFUSED"],
  ]) {
    const peer = egressWith({ HTTPS_PROXY: url }).egress.configured("https://peer.test");
    const error = await peer.request("https://peer.test/").catch((thrown) => thrown);
    expect(error.message).toContain(reason);
    expect(error.message).not.toContain("127.0.0.1");
    expect(transportError(error, {})).toMatchObject({ code: "UNREACHABLE", delivery: "unsent" });
  }
});

test.each([
  ["", ["localhost", "a.localhost", "127.0.0.2", "[::1]"], ["a.test"]],
  ["*", ["a.test", "10.0.0.1"], []],
  ["corp.test, .Lab.test *.dev.test", ["corp.test", "a.corp.test.", "lab.test", "a.b.dev.test"], ["notcorp.test"]],
  ["a.test:8443,b.test:443", ["a.test:8443", "b.test"], ["a.test", "b.test:8443"]],
  [
    "10.0.0.0/8,192.168.1.1,fd00::/8,[fe80::1]:443,0.5",
    ["10.2.3.4", "192.168.1.1", "[fd00::5]", "[fe80::1]"],
    ["11.0.0.5"],
  ],
])("NO_PROXY=%s", (NO_PROXY, direct, proxied) => {
  const choose = readProxyVariables({ HTTPS_PROXY: "proxy.test:3128", NO_PROXY });
  expect([...direct, ...proxied].filter((host) => choose(new URL(`https://${host}`)))).toEqual(proxied);
});

test("a variable that cannot be used is refused at the start, without its password, and only with egress.proxy", () => {
  for (const value of [
    "socks5://ada:hunter2@proxy.test",
    "http://ada:hunter2/x@proxy.test",
    "http://ada:1#hunter2@proxy.test",
  ]) {
    vi.stubEnv("https_proxy", value);
    expect(parseConfig({}).egress.proxy).toBe(false);
    expect(() => parseConfig({ egress: { proxy: true } })).toThrow(/^egress.proxy: HTTPS_PROXY must be (?!.*hunter2)/);
  }
});
