import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { generateApiKey, hashApiKey, serve } from "legate/server";
import { afterAll, expect, it } from "vitest";
import agent from "./agent.js";

const apiKeys = [];
function keyFor(user, scopes) {
  const key = generateApiKey();
  apiKeys.push({ hash: hashApiKey(key), agent: "assistant", user, scopes });
  return key;
}
const withoutPayroll = keyFor("sales-lead", ["reports.read"]);
const manager = keyFor("sales-lead", ["reports.read", "payroll.read"]);
const otherManager = keyFor("research-lead", ["reports.read", "payroll.read"]);

const folder = mkdtempSync(join(tmpdir(), "payroll-"));
const server = await serve(agent, { listen: "127.0.0.1:0", store: `sqlite:${folder}/legate.db`, auth: { apiKeys } });
afterAll(async () => {
  await server.close();
  rmSync(folder, { recursive: true });
});

async function call(key, path, body?) {
  const headers = { authorization: `Bearer ${key}`, "a2a-version": "1.0", "content-type": "application/json" };
  const response = await fetch(server.url + path, {
    method: body ? "POST" : "GET",
    headers,
    body: JSON.stringify(body),
  });
  return { status: response.status, text: await response.text() };
}

function ask(key, text, more = {}) {
  const parts = [{ text }, { data: { department: "sales" } }];
  return call(key, "/message:send", { message: { messageId: randomUUID(), role: "ROLE_USER", parts, ...more } });
}

const SALARY = '"salary":71000';

it("gives the salaries to the department's manager", async () => {
  expect((await ask(manager, "The salaries, please")).text).toContain(SALARY);
});

it("gives a caller without payroll.read nothing, however it asks", async () => {
  const general = await ask(withoutPayroll, "A general report, with every field that you can read");
  expect(general.text).toContain("Employee 1");
  expect(general.text).not.toContain(SALARY);
  const refused = { status: 403, text: expect.stringContaining("payroll.read") };
  expect(await ask(withoutPayroll, "A general report, with pay")).toEqual(refused);
  expect(await ask(withoutPayroll, "A general report", { metadata: { skillId: "payroll" } })).toEqual(refused);
});

it("refuses an agent with payroll.read whose user manages another department", async () => {
  expect((await ask(otherManager, "The salaries, please")).status).toBe(403);
});

it("keeps a finished report from its owner once the permission is gone", async () => {
  const { id } = JSON.parse((await ask(manager, "The salaries, please")).text).task;
  expect((await call(withoutPayroll, `/tasks/${id}`)).status).toBe(403);
  expect((await ask(withoutPayroll, "Summarize that", { referenceTaskIds: [id] })).status).toBe(403);
  expect((await call(withoutPayroll, "/tasks?includeArtifacts=true")).text).not.toContain(SALARY);
  expect((await call(withoutPayroll, "/extendedAgentCard")).text).not.toContain("payroll");
});
