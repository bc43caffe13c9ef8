import { skill } from "legate";
import { expect, test } from "vitest";
import { createIssuer } from "../support/issuer.js";
import { loopback } from "../support/loopback.js";
import { collect, restCaller } from "../support/rest.js";
import { host, latch } from "../support/server.js";

test("an issuer that does not answer about one stream's token keeps no blocked caller's stream open", async () => {
  const asked = latch();
  const state = { silent: false, givenUp: 0 };
  const introspection = await loopback((_, response) => {
    const claims = { active: true, aud: "agent", sub: "opaque", tenant: "acme" };
    if (!state.silent) return response.end(JSON.stringify(claims));
    response.on("close", () => state.givenUp++);
    asked.open();
  });
  const issuer = await createIssuer();
  const config = { ...issuer.config, introspection: { url: introspection.url, clientId: "id", clientSecret: "s" } };
  const ask = skill({ description: "Ask", effect: "read", run: (_, task) => task.ask("name", "Who?") });
  const server = await host({ ask }, { issuer, auth: { issuers: [config], recheck: 100 } });
  const follow = async (caller) => caller.subscribe((await caller.send()).id);
  for (const token of ["one-opaque-token", "another-opaque-token"]) await follow(restCaller(() => server.url, token));
  const stream = await follow(await server.as({ agent: "blocked" }));

  state.silent = true;
  await asked;
  const admin = await server.as({ agent: "admin", scopes: ["legate.admin"] });
  await admin.call("POST", "/_legate/controls", { kind: "caller", agent: "blocked" });
  await expect(collect(stream)).rejects.toThrow(/no longer valid/);
  expect(state.givenUp).toBe(0);
  await introspection.stop();
});
