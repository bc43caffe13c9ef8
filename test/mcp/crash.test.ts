import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { approve, mcpClient, stdioTools } from "../support/mcp.js";
import { spawnServer } from "../support/process.js";

async function paying(terms) {
  const bank = stdioTools();
  const server = await spawnServer(new URL("paying.ts", import.meta.url), {
    cluster: { poll: 100 },
    mcp: { endpoint: true, servers: { bank: { ...bank.keys, tools: { pay: terms } } } },
  });
  return { bank, server, caller: await server.as() };
}

/** Kills the server while the tool has the call and has not answered. */
async function killedMidCall(terms) {
  const { bank, server, caller } = await paying(terms);
  const hold = join(server.folder, "hold");
  writeFileSync(hold, "");
  const task = await caller.send({ data: { cents: 500, hold } });
  await approve(server, task.metadata.legate.approval.id);
  await vi.waitFor(() => expect(bank.calls).toHaveLength(1), 15_000);
  await server.kill();
  rmSync(hold);
  await server.start();
  return { bank, caller, id: task.id };
}

describe("a write tool, in a process that is killed", { timeout: 60_000 }, () => {
  it("waits for approval and runs once, for an MCP client that retries after each crash", async () => {
    const { bank, server, caller } = await paying("external_write");
    const call = async (params) =>
      (await (await mcpClient(server.url, caller.token)).callTool(params)).structuredContent;
    const pay = { name: "pay", arguments: { cents: 500 }, _meta: { "legate/idempotencyKey": "order-1" } };

    const { taskId, approval } = await call(pay);
    await server.restart();
    expect(await call(pay)).toMatchObject({ state: "auth_required", taskId, approval });
    expect(bank.calls).toEqual([]);

    await approve(server, approval.id);
    await caller.until(taskId, "INPUT_REQUIRED");
    await server.restart();
    expect(await call(pay)).toMatchObject({ state: "input_required", taskId });
    expect(await call({ name: "legate_task", arguments: { taskId, answer: "Thanks" } })).toMatchObject({
      outcome: "completed",
      effects: [{ name: "pay", status: "happened" }],
      artifacts: { result: { paid: true, note: "Thanks" } },
    });
    expect(bank.calls).toEqual([{ name: "pay", args: { cents: 500 }, key: expect.any(String) }]);
  });

  it("is not called again when the crash came during the call", async () => {
    const { bank, caller, id } = await killedMidCall("external_write");
    expect((await caller.until(id, "FAILED")).metadata.legate.outcome).toBe("unknown");
    expect(bank.calls).toHaveLength(1);
  });

  it("is called again with the same key where the operator says that it is idempotent", async () => {
    const { bank, caller, id } = await killedMidCall({ effect: "external_write", idempotent: true });
    await caller.until(id, "INPUT_REQUIRED");
    expect(bank.calls).toEqual([bank.calls[0], bank.calls[0]]);
  });
});
