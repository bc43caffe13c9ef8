// Serves the three agents on loopback, sends one request as a user, and prints what each hop was given.
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { connect } from "legate/client";
import { serve } from "legate/server";
import { createAgents } from "./agents.js";
import { signIn, trustedBy } from "./login.js";

const callers = {};
const agents = createAgents((name, caller) => (callers[name] = caller));
const names = Object.keys(agents);
const urls = await freeAddresses(names);
const folder = mkdtempSync(join(tmpdir(), "legate-chain-"));

/** What would be each agent's legate.yaml: it trusts the tokens of the one before, and may call the one after. */
function configOf(name, index) {
  const [before, next] = [names[index - 1], names[index + 1]];
  const minter = before && { issuer: urls[before], audience: name, tenantClaim: "tenant", tenants: ["acme"] };
  const keys = `${urls[next]}/.well-known/jwks.json`;
  return {
    listen: new URL(urls[name]).host,
    store: `sqlite:${join(folder, name, "legate.db")}`,
    log: { level: "warn" },
    auth: { issuers: minter ? [trustedBy(name), minter] : [trustedBy(name)] },
    peers: next ? { [next]: { url: urls[next], effect: "read", keys, auth: { mint: { audience: next } } } } : {},
  };
}

const servers = [];
try {
  for (const [index, name] of names.entries()) servers.push(await serve(agents[name], configOf(name, index)));

  const scopes = ["support.ask", "orders.read", "orders.refund", "fraud.score", "profile.write"];
  const token = await signIn({ user: "alice", client: "web-app", audience: "support", scopes });
  const support = await connect(urls.support, { token });
  const answer = await support.send({ data: { orderId: "A-1001" } });
  await support.close();
  console.log(`alice asks support, and is told: ${answer.text || answer.statusText}`);

  for (const name of names) {
    const { user, tenant, agent, chain, scopes } = callers[name];
    console.log(`\n${name}`);
    console.log(`  for     ${user}, in the tenant ${tenant}`);
    console.log(`  by      ${[agent, ...chain].reverse().join(" > ")}`);
    console.log(`  scopes  ${scopes.join(" ")}`);
    for (const { action, detail } of await auditOf(name))
      console.log(`  audit   ${action} ${JSON.stringify(detail ?? {})}`);
  }

  const refused = await fetch(`${urls.fraud}/tasks`, { headers: { authorization: `Bearer ${token}` } });
  console.log(`\nalice's own token at fraud: ${refused.status} ${(await refused.json()).error.message}`);
} finally {
  await Promise.all(servers.map((server) => server.close()));
  rmSync(folder, { recursive: true });
}

async function auditOf(name) {
  const token = await signIn({ user: "auditor", client: "auditor", audience: name, scopes: ["legate.view"] });
  const response = await fetch(`${urls[name]}/_legate/audit`, { headers: { authorization: `Bearer ${token}` } });
  const { entries } = await response.json();
  return entries.filter(({ task }) => task).reverse();
}

/** The agents must know each other's addresses before any of them starts. */
async function freeAddresses(names) {
  const probes = names.map(() => createServer().listen(0, "127.0.0.1"));
  await Promise.all(probes.map((probe) => once(probe, "listening")));
  const entries = probes.map((probe, index) => [names[index], `http://127.0.0.1:${probe.address().port}`]);
  await Promise.all(probes.map((probe) => once(probe.close(), "close")));
  return Object.fromEntries(entries);
}
