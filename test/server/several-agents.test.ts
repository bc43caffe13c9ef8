import { skill } from "legate";
import { serve } from "legate/server";
import { describe, expect, onTestFinished, test } from "vitest";
import { createIssuer } from "../support/issuer.js";
import { message, restCaller } from "../support/rest.js";
import { agentOf, host } from "../support/server.js";
import { newStore, STORES } from "../support/stores.js";

const named = (name) =>
  agentOf({ say: skill({ description: "Says its name", effect: "read", run: () => name }) }, { name });

describe.each(STORES)("several agents on %s", (kind) => {
  test("each has its own path, card and tasks", async () => {
    const issuer = await createIssuer();
    const config = { ...(await newStore(kind)), listen: 0, auth: { issuers: [issuer.config] } };
    const server = await serve([named("orders"), named("Help desk")], config);
    onTestFinished(server.close);
    const { call } = restCaller(() => server.url, await issuer.token());

    const request = { message: message() };
    const { task } = await call("POST", "/agents/orders/message:send", request);
    const other = await call("POST", "/agents/Help%20desk/message:send", request);
    expect([task, other.task].map(({ artifacts }) => artifacts[0].parts[0].text)).toEqual(["orders", "Help desk"]);
    await expect(call("GET", `/agents/Help%20desk/tasks/${task.id}`)).rejects.toMatchObject({
      reason: "TASK_NOT_FOUND",
    });
    expect((await call("GET", "/agents/orders/tasks")).totalSize).toBe(1);

    const card = await call("GET", "/agents/orders/.well-known/agent-card.json");
    expect(card.supportedInterfaces[0].url).toBe(`${server.url}/agents/orders/rpc`);
    const metadata = await call("GET", "/.well-known/oauth-protected-resource/agents/orders");
    expect(metadata.resource).toBe(`${server.url}/agents/orders`);
    expect(await call("GET", "/readyz")).toEqual({ status: "ok" });
    await expect(call("POST", "/message:send", request)).rejects.toThrow("/agents/{name}");
  });
});

test("two agents cannot share a name", async () => {
  await expect(serve([named("a"), named("a")], { ...(await newStore()), listen: 0 })).rejects.toThrow(
    "Two agents are named a",
  );
});

test("only pages from listed origins may call", async () => {
  const server = await host(named("a"), { cors: { origins: ["https://app.example"] } });
  const preflight = (origin) =>
    fetch(`${server.url}/rpc`, {
      method: "OPTIONS",
      headers: { origin, "access-control-request-headers": "authorization" },
    });
  const allowed = await preflight("https://app.example");
  expect(Object.fromEntries(allowed.headers)).toMatchObject({
    "access-control-allow-origin": "https://app.example",
    "access-control-allow-headers": "authorization",
  });
  const refused = await preflight("https://other.example");
  expect([refused.status, refused.headers.get("access-control-allow-origin")]).toEqual([403, null]);
});
