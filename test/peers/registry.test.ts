import { describe, expect, it, onTestFinished } from "vitest";
import { z } from "zod";
import { parseConfig } from "../../src/config/index.js";
import { at } from "../support/mock-agent.js";
import { asking, dataOf, mockPeer } from "../support/peers.js";
import { startOfficial } from "../support/sdk-servers.js";
import { host } from "../support/server.js";
import { STORES } from "../support/stores.js";

const registry = { operators: ["acme"] };

async function operating(peers, keys = {}) {
  const server = await host({ main: asking() }, { peers, registry, ...keys });
  const admin = await server.as({ scopes: ["legate.admin"] });
  return {
    server,
    admin,
    ask: async () => dataOf(await admin.send()),
    post: (action, body = {}) => admin.call("POST", `/_legate/peers/peer/${action}`, body),
  };
}

describe.each(STORES)("the registry on %s", (kind) => {
  it("holds a changed peer, across a restart, until an operator accepts the difference that they saw", async () => {
    const [peer, moved] = [await mockPeer(), await mockPeer()];
    const { server, ask, post } = await operating({ peer: peer.entry }, { kind });
    await ask();
    peer.card.description = "Words alone change nothing";
    expect(await ask()).toEqual({ risk: 1 });

    peer.card.supportedInterfaces = [at(moved.url)];
    const { change } = await post("verify");
    expect(change.difference).toEqual([{ field: "endpoints", before: [at(peer.url)], after: [at(moved.url)] }]);
    await server.restart();
    expect(await ask()).toMatchObject({ code: "PEER_UNTRUSTED" });

    peer.card.securitySchemes = { key: { apiKeySecurityScheme: { location: "query", name: "key" } } };
    await expect(post("approve", { change: change.id })).rejects.toMatchObject({ metadata: { cause: "PEER_CHANGED" } });
    const again = (await post("verify")).change;
    expect(again.difference.map(({ field }) => field)).toEqual(["endpoints", "securitySchemes.key"]);
    expect(await post("approve", { change: again.id })).toMatchObject({ status: "active", origins: [moved.url] });
    expect(await ask()).toEqual({ risk: 1 });
    expect(moved.requests).toHaveLength(1);
  });

  it("refuses a revoked peer until it is approved again", async () => {
    const peer = await mockPeer();
    const { ask, post } = await operating({ peer: { ...peer.entry, refresh: "1h" } }, { kind });
    await ask();
    await post("revoke");
    expect(await ask()).toMatchObject({ code: "PEER_UNTRUSTED" });
    await post("approve");
    expect(await ask()).toEqual({ risk: 1 });
    expect(peer.requests).toHaveLength(2);
  });
});

describe("the registry", () => {
  it("is searched by skill, tag and media type, among the skills that are allowed", async () => {
    const skill = (id, tags, outputModes?) => ({ id, name: id, description: id, tags, outputModes });
    const peer = await mockPeer(undefined, { skills: [skill("score", ["Fraud"]), skill("wipe", ["admin"])] });
    const charts = await mockPeer(undefined, { skills: [skill("plot", ["fraud"], ["image/png"])] });
    const { server } = await operating({
      peer: { ...peer.entry, skills: ["score"], auth: { bearer: "a-fixed-secret" } },
      charts: charts.entry,
    });
    const reader = await server.as({ scopes: ["legate.peers"] });
    const find = async (query) => (await reader.call("GET", `/_legate/peers?${query}`)).peers.map(({ name }) => name);
    expect(await find("tag=fraud")).toEqual(["charts", "peer"]);
    expect(await find("skill=score")).toEqual(["peer"]);
    expect(await find("skill=wipe")).toEqual([]);
    expect(await find("mediaType=image/*")).toEqual(["charts"]);
    await expect(find("tags=fraud")).rejects.toMatchObject({ status: 400 });
    expect(JSON.stringify(await reader.call("GET", "/_legate/peers/peer"))).not.toContain("a-fixed-secret");
    await expect(reader.call("GET", "/_legate/peers/constructor")).rejects.toMatchObject({ status: 404 });
  });

  it("is read only with a scope, and changed only by an operating tenant's admin", async () => {
    const { server } = await operating({ peer: (await mockPeer()).entry });
    await expect((await server.as()).call("GET", "/_legate/peers")).rejects.toMatchObject({ status: 403 });
    for (const claims of [{ scopes: ["legate.view"] }, { scopes: ["legate.admin"], tenant: "globex" }])
      await expect((await server.as(claims)).call("POST", "/_legate/peers/peer/revoke", {})).rejects.toMatchObject({
        status: 403,
      });
  });

  it("serves another Legate as its trusted source", async () => {
    const peer = await mockPeer();
    const central = await operating({ peer: peer.entry });
    const bearer = await central.server.issuer.token({ scopes: ["legate.peers"] });
    const { ask } = await operating(
      { peer: { registry: "central", effect: "read", refresh: 0 } },
      { registry: { sources: { central: { url: central.server.url, auth: { bearer } } } } },
    );
    expect(await ask()).toEqual({ risk: 1 });
    peer.card.supportedInterfaces = [at(`${peer.url}/v2`)];
    expect(await ask()).toMatchObject({ code: "PEER_UNTRUSTED" });
    await central.post("approve");
    expect(await ask()).toEqual({ risk: 1 });
    expect(peer.requests.map(({ path }) => path)).toEqual(["/message:send", "/v2/message:send"]);
  });

  it.each([
    [{}, /peers\.peer.*either keys/],
    [{ unsigned: true, keys: "keys.json" }, /either keys/],
    [{ unsigned: true, effect: undefined }, /peers\.peer\.effect/],
    [{ unsigned: true, url: "http://peer.example.com" }, /peers\.peer\.url: is plain HTTP/],
    [{ unsigned: true, url: "peer" }, /peers\.peer\.url: must be an http/],
    [{ unsigned: true, auth: { bearer: "a-fixed-secret", mint: { audience: "x" } } }, /must have one of/],
  ])("refuses the entry %j", (entry, message) => {
    const peer = { url: "https://peer.example.com", effect: "read", ...entry };
    expect(() => parseConfig({ peers: { peer } })).toThrow(message);
  });

  it("reaches an unsigned peer on the official SDK", async () => {
    const official = await startOfficial();
    onTestFinished(() => official.close());
    const main = asking({ skill: "echo", output: z.string() });
    const server = await host({ main }, { peers: { peer: { url: official.url, effect: "read", unsigned: true } } });
    expect(dataOf(await (await server.as()).send("ping"))).toEqual({
      untrusted: expect.stringContaining("ping"),
      from: "peer",
    });
  });

  it("stops at start for a skill that lists an unknown peer, or one of a higher class", async () => {
    await expect(operating({})).rejects.toThrow(/Skill "main" lists the peer "peer". Put that under peers/);
    const peer = { ...(await mockPeer()).entry, effect: "write" };
    await expect(operating({ peer })).rejects.toThrow(/whose effect is write/);
  });
});
