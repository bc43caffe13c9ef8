import { expect, test } from "vitest";
import { legate, project } from "../support/command.js";
import { at } from "../support/mock-agent.js";
import { asking, dataOf, mockPeer } from "../support/peers.js";
import { host } from "../support/server.js";
import { newStore } from "../support/stores.js";

test("legate peers adds, shows, approves and revokes a peer that a running server calls", async () => {
  const [peer, store] = [await mockPeer(), await newStore()];
  peer.card.skills[0].description = "Clears the screen: \u009b2J";
  const folder = project({
    "legate.yaml": JSON.stringify(store),
    "keys.json": `\ufeff${JSON.stringify(peer.entry.keys)}`,
  });
  const peers = (...args) => legate(folder, "peers", ...args).ended;
  const printed = async (...args) => JSON.parse((await peers(...args)).stdout);

  const add = ["add", "peer", peer.url, "--effect", "read", "--mint", "fraud"];
  expect(await peers(...add)).toMatchObject({ code: 1, stderr: expect.stringMatching(/either keys/) });
  const { stdout } = await peers(...add, "--keys", "keys.json");
  expect(JSON.parse(stdout)).toMatchObject({ status: "active", source: "command", signingKey: peer.key.thumbprint });
  expect(stdout).not.toContain("\u009b");

  const caller = await (await host({ main: asking() }, store)).as();
  expect(dataOf(await caller.send())).toEqual({ risk: 1 });
  expect(peer.requests[0].claims.aud).toBe("fraud");

  peer.card.supportedInterfaces = [at(`${peer.url}/v2`)];
  expect(await peers("approve", "peer")).toMatchObject({ code: 1, stderr: expect.stringMatching(/not been shown/) });
  expect(await printed("list")).toMatchObject({
    status: "quarantined",
    change: { difference: [{ field: "endpoints" }] },
  });
  expect(dataOf(await caller.send())).toMatchObject({ code: "PEER_UNTRUSTED" });
  await peers("approve", "peer");
  expect(dataOf(await caller.send())).toEqual({ risk: 1 });
  expect(peer.requests.at(-1).path).toBe("/v2/message:send");

  await peers("revoke", "peer");
  expect(dataOf(await caller.send())).toMatchObject({ code: "PEER_UNTRUSTED" });
});
