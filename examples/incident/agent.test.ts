import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { loadConfig, serve } from "legate/server";
import { afterAll, expect, it } from "vitest";
import agent from "./agent.js";

const folder = mkdtempSync(join(tmpdir(), "incident-"));
const config = await loadConfig(fileURLToPath(new URL("legate.yaml", import.meta.url)));
const server = await serve(agent, { ...config, listen: "127.0.0.1:0", store: `sqlite:${folder}/legate.db` });
afterAll(async () => {
  await server.close();
  rmSync(folder, { recursive: true });
});

const incidentId = "INC-2048";
const between = (from, to) => ({ from: `2026-08-12T${from}:00Z`, to: `2026-08-12T${to}:00Z` });
const timeRange = between("08:00", "09:00");

function post(path, data, taskId?) {
  const parts = [{ text: "Analyze incident INC-2048" }, { data, mediaType: "application/json" }];
  return fetch(server.url + path, {
    method: "POST",
    headers: {
      authorization: `Bearer ${server.developmentKeys.caller}`,
      "a2a-version": "1.0",
      "content-type": "application/a2a+json",
    },
    body: JSON.stringify({ message: { messageId: randomUUID(), taskId, role: "ROLE_USER", parts } }),
  });
}

const send = async (data, taskId?) => (await (await post("/message:send", data, taskId)).json()).task;
const diagnosisOf = (task) => task.artifacts.find(({ name }) => name === "result").parts[0].data;

it("blames the change that the errors lead back to, not the latest change or the loudest service", async () => {
  expect(diagnosisOf(await send({ incidentId, environment: "production", timeRange }))).toMatchObject({
    service: "payments",
    probableCause: expect.stringContaining("db.pool.max"),
    confidence: "high",
    affectedServices: ["payments", "checkout", "storefront"],
    peakErrorRate: 0.62,
  });
});

it.each([
  [{ timeRange: between("08:20", "09:00") }, { service: "payments", confidence: "low" }],
  [{ timeRange: between("06:00", "07:00") }, { service: null, confidence: "none" }],
  [{ timeRange, environment: "staging" }, { service: "search" }],
])("concludes only what the logs show for %j", async (input, expected) => {
  expect(diagnosisOf(await send({ incidentId, ...input }))).toMatchObject(expected);
});

it("asks for a missing time range, and goes on with the answer", async () => {
  const { id, status } = await send({ incidentId });
  expect(status.state).toBe("TASK_STATE_INPUT_REQUIRED");
  expect(status.message.parts[0].text).toContain("Which time range");
  expect(diagnosisOf(await send(timeRange, id)).service).toBe("payments");
});

it("streams progress, then the report in pieces, then the data", async () => {
  const body = await (await post("/message:stream", { incidentId, timeRange })).text();
  const events = [...body.matchAll(/^data: ?(.*)$/gm)].map(([, data]) => JSON.parse(data));
  const progress = events.flatMap(({ statusUpdate }) => statusUpdate?.status.message?.parts[0].text ?? []);
  const parts = events.flatMap(({ artifactUpdate }) => artifactUpdate?.artifact.parts ?? []);
  const pieces = parts.flatMap(({ text }) => text ?? []);

  expect(progress).toEqual(["Reading the production logs and metrics", "Tracing errors through 16 log entries"]);
  expect(pieces.length).toBeGreaterThan(3);
  expect(pieces.join("")).toMatch(/^# INC-2048\n.*payments 5\.2\.0.*## Evidence/s);
  expect(parts.at(-1).data.service).toBe("payments");
  expect(events.at(-1).statusUpdate.status.state).toBe("TASK_STATE_COMPLETED");
});

it("keeps its store in its own folder", () => {
  expect(JSON.stringify(config.store)).toContain(join("examples", "incident", ".legate"));
});

it("rejects an incident that it has no logs for", async () => {
  expect((await send({ incidentId: "INC-1", timeRange })).status.state).toBe("TASK_STATE_REJECTED");
});
