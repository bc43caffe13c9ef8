/** Peers on hosted platforms and in containers, whose cards are not where, or do not say what, a caller expects. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { examine } from "../../src/check/examine.js";
import { selectInterface } from "../../src/client/discovery/select.js";
import { parseConfig } from "../../src/config/index.js";
import { resolveOwnUrl } from "../../src/gateway/addresses.js";
import { diffCards } from "../../src/peers/pin.js";
import { legate, paste, project } from "../support/command.js";
import { loopback, scratchFolder } from "../support/loopback.js";
import { at, cardFor, open } from "../support/mock-agent.js";
import { asking, dataOf, done } from "../support/peers.js";
import { host } from "../support/server.js";

const TOKEN = "the-peers-token";
const WELL_KNOWN = "/.well-known/agent-card.json";

/** A REST agent under /a2a. `address` is what its card names. A test may change `agent.card`. */
async function hosted({ cardPath = WELL_KNOWN, cardToken = undefined, address = undefined } = {}) {
  const agent = { url: "", card: undefined, cardTokens: [] };
  const { url } = await loopback(async (request, response) => {
    const { authorization } = request.headers;
    if (request.url === cardPath) {
      agent.cardTokens.push(authorization);
      if (cardToken && authorization !== `Bearer ${cardToken}`) return void response.writeHead(401).end();
      return void response.end(JSON.stringify(agent.card));
    }
    if (request.url !== "/a2a/message:send") return void response.writeHead(404).end();
    await json(request);
    response.end(JSON.stringify({ task: done() }));
  });
  return Object.assign(agent, { url, card: cardFor(address ?? `${url}/a2a`, { capabilities: {} }) });
}

/** A Legate that delegates to the agent. */
async function caller({ url }, entry = {}) {
  const peer = { url, effect: "read", unsigned: true, refresh: 0, ...entry };
  const server = await host({ ask: asking() }, { peers: { peer } });
  const admin = await server.as({ scope: "legate.admin" });
  return {
    server,
    ask: async () => dataOf(await (await server.as()).send()),
    show: () => admin.call("GET", "/_legate/peers/peer"),
  };
}

const ANSWER = { risk: 1 };

/** Stands for a container's inner port, at which no request may arrive. */
async function innerAddress() {
  const { url, seen } = await loopback((_, response) => response.writeHead(500).end());
  onTestFinished(() => expect(seen.requests).toBe(0));
  return `${url}/a2a`;
}

describe("a peer's card", () => {
  test.each(["/a2a/agentCard/v1.0", `${WELL_KNOWN}?assistant_id=7`])("is fetched from %s", async (cardPath) => {
    const agent = await hosted({ cardPath });
    expect((await (await caller(agent)).show()).problem).toContain("set card to its address");
    expect(await (await caller(agent, { card: agent.url + cardPath })).ask()).toEqual(ANSWER);
  });

  test("is fetched with a credential only where cardAuth says so", async () => {
    const agent = await hosted({ cardToken: TOKEN });
    const auth = { bearer: TOKEN };
    expect((await (await caller(agent, { auth })).show()).problem).toMatch(/HTTP 401.*set cardAuth/);
    expect(agent.cardTokens).toEqual([undefined]);
    expect(await (await caller(agent, { auth, cardAuth: true })).ask()).toEqual(ANSWER);
    const apart = await caller(agent, { auth: { mint: { audience: "peer" } }, cardAuth: auth });
    expect(await apart.ask()).toEqual(ANSWER);
    expect(JSON.stringify([await apart.show(), apart.server.logs])).not.toContain(TOKEN);
  });

  test("is read from a file, which may still name only the origins that the operator did", async () => {
    const agent = await hosted();
    const card = join(scratchFolder(), "card.json");
    writeFileSync(card, `\uFEFF${JSON.stringify(cardFor(await innerAddress()))}`);
    const { ask, show } = await caller(agent, { card });
    expect((await show()).problem).toContain("which you did not name");
    writeFileSync(card, '{\n"name": }');
    expect((await show()).problem).toMatch(/card\.json cannot be read.*line 2/);
    writeFileSync(card, JSON.stringify(agent.card));
    expect([await ask(), agent.cardTokens]).toEqual([ANSWER, []]);
  });
});

describe("a peer is called", () => {
  test("at its endpoint, and setting that after a refusal does not quarantine it", async () => {
    const agent = await hosted({ address: await innerAddress() });
    const { server, ask, show } = await caller(agent);
    expect((await show()).problem).toContain("set endpoint");
    server.config.peers.peer.endpoint = agent.url;
    await server.restart();
    expect(await ask()).toEqual(ANSWER);
  });

  test("at its endpoint when the card's origin changes, but not when its version does", async () => {
    const agent = await hosted({ address: await innerAddress() });
    const { ask, show } = await caller(agent, { endpoint: agent.url });
    await ask();
    agent.card.supportedInterfaces = [at(await innerAddress())];
    expect(await ask()).toEqual(ANSWER);
    agent.card.supportedInterfaces = [at(await innerAddress(), "HTTP+JSON", { protocolVersion: "0.3" })];
    expect((await show()).status).toBe("quarantined");
  });

  test("at its endpoint when the card has no address", async () => {
    const agent = await hosted({ address: "" });
    expect(await (await caller(agent, { endpoint: `${agent.url}/a2a` })).ask()).toEqual(ANSWER);
  });

  test("where it was named when its card says localhost with the same port, which legate check reports", async () => {
    const agent = await hosted();
    agent.card.supportedInterfaces = [at(`${agent.url.replace("127.0.0.1", "localhost")}/a2a`)];
    expect(await (await caller(agent)).ask()).toEqual(ANSWER);
    expect((await open(agent.url)).interface.url).toBe(`${agent.url}/a2a`);
    const findings = await examine(agent.url, { connection: {} });
    expect(findings.find(({ check }) => check === "interface.address").saw).toContain("points to http://localhost");
  });
});

describe("as data,", () => {
  const NAMED = "https://agent.example.com:8443";
  const select = (supportedInterfaces, endpoint) =>
    selectInterface(cardFor("", { supportedInterfaces }), {
      bindings: ["JSONRPC", "HTTP+JSON", "GRPC"],
      origins: [new URL(NAMED)],
      endpoint,
    }).url.href;

  test.each([
    ["https://0.0.0.0:8443/rpc?a=1", undefined, `${NAMED}/rpc?a=1`],
    ["/rpc", undefined, `${NAMED}/rpc`],
    ["http://0.0.0.0:9000/rpc?a=1", NAMED, `${NAMED}/rpc?a=1`],
    ["pod-7:9000/rpc", `${NAMED}/`, `${NAMED}/rpc`],
    ["http://pod-7//other.example.com/rpc", NAMED, `${NAMED}//other.example.com/rpc`],
    ["http://pod-7:9000/rpc", `${NAMED}/agents/a?v=2`, `${NAMED}/agents/a?v=2`],
  ])("the address %s with the endpoint %s is called at %s", (address, endpoint, expected) => {
    expect(select([at("pod-7:50051", "GRPC"), at(address)], endpoint)).toBe(expected);
  });

  test.each(["https://0.0.0.0:9000", "http://localhost:8443", "//other.example.com", "https://other.example.com:8443"])(
    "the address %s needs an endpoint",
    (address) => expect(() => select([at(address)], undefined)).toThrow("set endpoint"),
  );

  test("a guarded agent's file at its inner address is fetched from its endpoint, and no other", () => {
    const pin = { url: NAMED, endpoint: NAMED, origins: [], card: cardFor("http://0.0.0.0:9000/rpc") };
    const own = (address) => resolveOwnUrl({ pin, definition: { origins: [] } }, address);
    expect(own("http://localhost:9000/files/1")).toBe(`${NAMED}/files/1`);
    expect(own("http://localhost:9001/files/1")).toBeUndefined();
  });

  test("a pin that spells a binding as an earlier release stored it is the same pin", () => {
    const pinned = (binding) => ({ url: NAMED, card: cardFor("", { supportedInterfaces: [at(NAMED, binding)] }) });
    expect(diffCards(pinned("REST"), pinned("HTTP+JSON"))).toEqual([]);
  });

  test.each([
    [{ url: `${NAMED}?assistant_id=7` }, "set card to that address"],
    [{ card: "http://agent.example.com/card" }, "card: is plain HTTP"],
    [{ endpoint: "http://agent.example.com" }, "endpoint: is plain HTTP"],
    [{ card: "https://a:b@agent.example.com/card" }, "card: must have no credentials"],
    [{ cardAuth: true, auth: { mint: { audience: "a" } } }, "give cardAuth a credential of its own"],
  ])("the entry %j is refused", (entry, message) => {
    const peer = { url: NAMED, effect: "read", unsigned: true, ...entry };
    expect(() => parseConfig({ peers: { peer } })).toThrow(message);
  });
});

test("each refusal by a command names the flag that gets past it", async () => {
  const agent = await hosted({ cardPath: "/card", cardToken: TOKEN, address: await innerAddress() });
  const folder = project({ "auth.yaml": `bearer: ${TOKEN}` });
  const guard = ["guard", agent.url, "--effect", "read", "--listen", "0", "--auth", "auth.yaml"];
  const flags = [];
  for (const added of [["--card", `${agent.url}/card`], ["--card-auth"], ["--endpoint", agent.url]]) {
    expect((await legate(folder, ...guard, ...flags).ended).stderr).toContain(`give ${added[0]}`);
    flags.push(...added);
  }
  const line = await legate(folder, ...guard, ...flags).printed(/curl .*(\\\n.*)*\n/);
  expect(JSON.stringify(await paste(line))).toContain('"risk":1');
  const [sent, added] = await Promise.all([
    legate(project(), "send", agent.url, "hi", "--token", TOKEN, ...flags).ended,
    legate(
      project(),
      "peers",
      "add",
      "a",
      agent.url,
      "--effect",
      "read",
      "--unsigned",
      "--auth",
      join(folder, "auth.yaml"),
      ...flags,
    ).ended,
  ]);
  expect([sent.code, added.code]).toEqual([0, 0]);
}, 30_000);

test("a refusal by legate serve names the key, since it has no such flag", async () => {
  const { url } = await hosted({ address: await innerAddress() });
  const config = { listen: 0, peers: { a: { url, effect: "read", unsigned: true } }, gateway: { a: {} } };
  const { stderr } = await legate(project({ "legate.yaml": JSON.stringify(config) }), "serve").ended;
  expect(stderr).toMatch(/add it to origins.*set endpoint/);
});
