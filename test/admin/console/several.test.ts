import { skill } from "legate";
import { serve } from "legate/server";
import { expect, onTestFinished, test } from "vitest";
import { agentOf } from "../../support/server.js";
import { newStore } from "../../support/stores.js";

test("each of several agents has a link that opens its own console, and no other", async () => {
  const echo = skill({ description: "Echo", effect: "read", run: (text) => text });
  const agents = ["one", "two"].map((name) => agentOf({ echo }, { name }));
  const server = await serve(agents, { listen: "127.0.0.1:0", ...(await newStore()) });
  onTestFinished(server.close);
  const [one, two] = server.agents;
  const [page, token] = two.consoleLink().split("#link=");
  const signIn = async ({ url }) => {
    const request = {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ token }),
    };
    return (await fetch(`${url}/_legate/console/session`, request)).status;
  };
  expect([page, await signIn(one), await signIn(two)]).toEqual([`${two.url}/console/`, 403, 200]);
});
