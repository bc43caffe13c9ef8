import { writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { skill } from "legate";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { z } from "zod";
import { signCard } from "../../src/keys/card-signature.js";
import { createAuthority } from "../support/authority.js";
import { loopback, scratchFolder } from "../support/loopback.js";
import { cardFor } from "../support/mock-agent.js";
import { asking, dataOf, done, mockPeer, newKey, statusOf } from "../support/peers.js";
import { startOfficial } from "../support/sdk-servers.js";
import { host } from "../support/server.js";

// The official server logs every error that it answers with.
for (const method of ["error", "warn"]) vi.spyOn(console, method).mockImplementation(() => {});

const callerOf = async (peer, main = asking()) => (await host({ main }, { peers: { peer } })).as({ user: "alice" });

describe("a peer", () => {
  it("behind a private authority has its card, keys and tasks reached with mutual TLS", async () => {
    const [{ ca, issue }, key, folder] = [await createAuthority(), await newKey(), scratchFolder()];
    const server = createServer({ ...(await issue({ type: "ip", value: "127.0.0.1" })), ca, requestCert: true });
    const { url } = await loopback(server, "https");
    const card = await signCard(cardFor(url), key);
    const served = { "/.well-known/agent-card.json": card, "/keys": { keys: [key.publicJwk] } };
    server.on("request", (request, response) => response.end(JSON.stringify(served[request.url] ?? { task: done() })));
    const tls = {};
    for (const [name, pem] of Object.entries({ ca, ...(await issue({ type: "dns", value: "orders" })) })) {
      tls[name] = join(folder, name);
      writeFileSync(tls[name], pem);
    }

    const ask = async (entry) => dataOf(await (await callerOf({ url, effect: "read", ...entry })).send());
    expect(await ask({ unsigned: true, tls })).toEqual({ risk: 1 });
    expect(await ask({ unsigned: true, tls: { ca: tls.ca } })).toMatchObject({ code: "PEER_UNAVAILABLE" });
    expect(await ask({ keys: `${url}/keys`, tls })).toEqual({ risk: 1 });
  });

  it("with client credentials gets the client's token, and no input that holds the secret", async () => {
    const { url, seen } = await loopback((_, response) => {
      response.setHeader("content-type", "application/json");
      response.end(JSON.stringify({ access_token: "token-of-the-client", token_type: "Bearer", expires_in: 300 }));
    });
    const peer = await mockPeer();
    const clientCredentials = { issuer: url, tokenUrl: url, clientId: "orders", clientSecret: "a-client-secret" };
    const alice = await callerOf({ ...peer.entry, auth: { clientCredentials } });
    for (const _ of [1, 2]) expect(dataOf(await alice.send())).toEqual({ risk: 1 });
    expect((await alice.send("a-client-secret")).status.state).toBe("TASK_STATE_FAILED");
    expect(peer.requests.map(({ token }) => token)).toEqual(["token-of-the-client", "token-of-the-client"]);
    expect(seen.requests).toBe(1);
  });

  it("on the official server answers, asks and is canceled over gRPC", async () => {
    const official = await startOfficial();
    onTestFinished(official.close);
    const card = await (await fetch(`${official.url}/.well-known/agent-card.json`)).json();
    card.supportedInterfaces = card.supportedInterfaces.filter(({ protocolBinding }) => protocolBinding === "GRPC");
    const { url } = await loopback((_, response) => response.end(JSON.stringify(card)));
    const relays = skill({
      description: "Asks a peer",
      effect: "read",
      peers: ["peer"],
      run: async (input, task) => (await task.delegate("ask", { peer: "peer", input, output: z.string() })).text,
    });
    const alice = await callerOf({ url, effect: "read", unsigned: true, auth: { mint: { audience: "peer" } } }, relays);
    const textOf = (task) => task.artifacts[0].parts[0].text;
    expect(textOf(await alice.send("count"))).toBe("one two three four five");
    const waiting = await alice.send("ask");
    expect(statusOf(waiting)).toBe("Your name?");
    expect(textOf(await alice.send({ taskId: waiting.id, text: "Ada" }))).toBe("Hello Ada");
    const { id, metadata } = await alice.send("ask");
    await alice.cancel(id);
    await alice.until(id, "CANCELED");
    const headers = { "a2a-version": "1.0" };
    const there = await (await fetch(`${official.url}/tasks/${metadata.legate.peer.taskId}`, { headers })).json();
    expect(there.status.state).toBe("TASK_STATE_CANCELED");
  });
});
