import { json } from "node:stream/consumers";
import { expect, test, vi } from "vitest";
import { forever } from "../support/effects.js";
import { loopback } from "../support/loopback.js";
import { spawnServer } from "../support/process.js";
import { textOf } from "../support/rest.js";
import { modelApi, supportScript } from "./model-api.js";

test("killed during its approval and again in mid answer, the loop pays once and sends each word once", {
  timeout: 90_000,
}, async () => {
  let stalls = true;
  const api = await modelApi((lines) => ({
    ...supportScript(lines),
    ...(stalls && lines.length > 4 && { midway: forever }),
  }));
  const payments = [];
  const bank = await loopback(async (request, response) => response.end(String(payments.push(await json(request)))));
  const env = { MODEL_URL: api.url, BANK_URL: bank.url };
  const server = await spawnServer(new URL("support-agent.js", import.meta.url), { env });
  const [caller, approver] = [
    await server.as(),
    await server.as({ client_id: "boss", sub: "boss", scope: "legate.approve" }),
  ];

  const { id, metadata } = await caller.send("Refund 80");
  await server.restart();
  await approver.call("POST", `/_legate/approvals/${metadata.legate.approval.id}/approve`, {});
  await vi.waitFor(async () => expect((await caller.get(id)).artifacts.map(textOf)).toContain("Refunded "), 15_000);
  stalls = false;
  await server.restart();
  await caller.until(id, "COMPLETED");

  const events = [];
  for await (const event of await caller.subscribe(id, 0)) events.push(event);
  const chunks = events.flatMap(({ artifactUpdate }) => (artifactUpdate ? textOf(artifactUpdate.artifact) : []));
  expect(chunks.join("")).toBe("Let me look.Refunding it now.Refunded 80 cents.");
  const states = events.map(({ statusUpdate }) => statusUpdate?.status.state);
  expect(states.filter((state) => state === "TASK_STATE_AUTH_REQUIRED")).toHaveLength(1);
  expect(payments).toEqual([{ cents: 80, key: expect.any(String) }]);
  // Only the last call, which never finished, was made twice.
  expect(api.prompts.map((lines) => lines.length)).toEqual([1, 4, 7, 7]);
});
