import { json } from "node:stream/consumers";
import { decodeJwt } from "jose";
import { skill } from "legate";
import { z } from "zod";
import { signCard } from "../../src/keys/card-signature.js";
import { generateSigningJwk, importSigningKey } from "../../src/keys/signing-key.js";
import { createIssuer } from "./issuer.js";
import { loopback } from "./loopback.js";
import { cardFor } from "./mock-agent.js";
import { agentOf, host } from "./server.js";

export const newKey = async () => importSigningKey(await generateSigningJwk());
export const outcomeOf = (task) => task.metadata.legate.outcome;
export const statusOf = (task) => task.status.message.parts[0].text;
export const dataOf = (task) => task.artifacts.at(-1).parts[0].data;
export const Score = z.object({ risk: z.number() });

/** A skill that makes one delegation, and gives its answer or the code of its failure. */
export const asking = (options = {}, settings = {}) =>
  skill({
    description: "Asks a peer",
    effect: "read",
    peers: ["peer"],
    ...settings,
    run: (input, task) =>
      task
        .delegate("ask", { peer: "peer", input, output: Score, ...options })
        .catch(({ code, happened, detail }) => ({ code, happened, detail: detail?.text })),
  });

export const WRITES = { effect: "write", resumable: true };

export const taskIn = (state, rest = {}) => ({
  id: "t1",
  contextId: "c1",
  status: { state: `TASK_STATE_${state}` },
  ...rest,
});
export const done = (data = { risk: 1 }) =>
  taskIn("COMPLETED", { artifacts: [{ artifactId: "a", parts: [{ data }] }] });

/** A REST peer with a signed card. A test changes `card`, `key` and `respond` as it goes. */
export async function mockPeer(respond = () => ({ task: done() }), changes = {}) {
  const peer = { key: await newKey(), respond, requests: [], card: undefined, url: "", entry: undefined };
  const { url } = await loopback(async (request, response) => {
    if (request.url.endsWith("agent-card.json"))
      return void response.end(JSON.stringify(await signCard(peer.card, peer.key)));
    const token = request.headers.authorization?.replace("Bearer ", "");
    const body = request.method === "POST" ? await json(request) : undefined;
    const seen = {
      path: request.url,
      headers: request.headers,
      token,
      claims: token?.startsWith("ey") && decodeJwt(token),
      body,
    };
    peer.requests.push(seen);
    const answer = await peer.respond(seen, response);
    if (answer && answer !== response) response.end(JSON.stringify(answer));
  });
  const entry = {
    url,
    effect: "read",
    keys: { keys: [peer.key.publicJwk] },
    auth: { mint: { audience: "peer" } },
    refresh: 0,
  };
  return Object.assign(peer, { url, entry, card: cardFor(url, { capabilities: {}, ...changes }) });
}

/** Forwards to a server that may not exist yet, or may come back on another port, and notes the tokens that pass. */
export async function front() {
  const door = { target: undefined as () => string, url: "", tokens: new Set<string>() };
  const { request: forward } = await import("node:http");
  const { url } = await loopback((request, response) => {
    const { method, headers } = request;
    if (headers.authorization) door.tokens.add(headers.authorization.replace("Bearer ", ""));
    const onward = forward(new URL(request.url, door.target()), { method, headers, agent: false }, (answer) => {
      answer.on("error", () => response.destroy()).pipe(response.writeHead(answer.statusCode, answer.headers));
    });
    response.on("close", () => onward.destroy());
    request.pipe(onward.on("error", () => response.destroy()));
  });
  return Object.assign(door, { url });
}

/**
 * Legates in a row, each the peer `peer` of the one before, and each trusting that one's tokens. A link is its skills,
 * with `entry` for how the one before lists it and any other option of `host`.
 */
export async function chainOf(links, { kind = "sqlite" } = {}) {
  const issuer = await createIssuer();
  const doors = await Promise.all(links.map(front));
  const hosts = [];
  for (const [index, { skills, entry: _, ...keys }] of links.entries()) {
    const [before, next] = [doors[index - 1], doors[index + 1]];
    const trusted = before
      ? [{ issuer: before.url, audience: `hop${index}`, tenantClaim: "tenant", tenants: ["acme", "globex"] }]
      : [];
    const peer = next && {
      url: next.url,
      effect: "read",
      keys: `${next.url}/.well-known/jwks.json`,
      auth: { mint: { audience: `hop${index + 1}` } },
      ...links[index + 1].entry,
    };
    const server = await host(agentOf(skills, { name: `agent${index}` }), {
      kind,
      issuer,
      publicUrl: doors[index].url,
      auth: { issuers: [{ ...issuer.config, tenants: ["acme", "globex"] }, ...trusted] },
      peers: peer ? { peer } : {},
      ...keys,
    });
    doors[index].target = () => server.url;
    hosts.push(Object.assign(server, { door: doors[index] }));
  }
  return hosts;
}
