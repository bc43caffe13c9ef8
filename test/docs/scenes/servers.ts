import assert from "node:assert/strict";
import { skill } from "legate";
import { connect } from "legate/client";
import { serve as serveAnywhere } from "legate/server";
import { agentOf, end, LOCAL } from "./stage.js";

const who = skill({ description: "Name the caller", effect: "read", run: (_, { caller }) => caller.user });
const [agent, orders, billing] = ["Example", "orders", "billing"].map((name) => agentOf({ who }, name));

let url = "";
const serve: typeof serveAnywhere = async (agents, config) => {
  const server = await serveAnywhere(
    agents,
    Object.assign({ store: `sqlite:${crypto.randomUUID()}/db` }, LOCAL, config),
  );
  url = server.url;
  return server;
};

const accounts = {
  byTicket: async (ticket: unknown) => (ticket === "T-1" ? { id: "ada", org: "acme", scopes: [] } : undefined),
};
// authentication.md: accounts.byTicket
const portal = await connect(url);
assert.equal((await portal.send("Who?", { headers: { "x-ticket": "T-1" } })).text, "ada");
await assert.rejects(portal.send("Who?", { headers: { "x-ticket": "T-2" } }), { code: "UNAUTHENTICATED" });

const config = {};
// deployment.md: serve([orders, billing]
assert.equal((await connect(`${server.url}/agents/billing`)).card.name, "billing");
end();
