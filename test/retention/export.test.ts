import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { exportSubject } from "../../src/retention/export.js";
import { putEntry } from "../../src/store/journal.js";
import { scratchFolder } from "../support/loopback.js";
import { keeping } from "../support/retention.js";
import { STORES } from "../support/stores.js";

it.each(STORES)("an export on %s has each row once, after its own task, across pages", async (kind) => {
  const { server, deployment, count } = await keeping({ kind });
  const caller = await server.as({ tenant: "acme" });
  const entries = new Map();
  for (let at = 0; at < 20; at++) {
    const { id } = await caller.send({ skill: "echo" });
    entries.set(id, [0, 16, 1, 35][at % 4]);
    await deployment.commits.commit(
      Array.from({ length: entries.get(id) }, (_, order) => putEntry(id, `${order}`, { order })),
    );
  }
  const folder = join(scratchFolder(), "export");
  await exportSubject(deployment, { kind: "tenant", tenant: "acme" }, folder);
  const lines = readFileSync(join(folder, "data.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

  const found = new Map();
  let current: string | undefined;
  for (const { type, task } of lines.filter((line) => line.task)) {
    if (type === "task") current = task;
    expect(task).toBe(current);
    found.set(task, (found.get(task) ?? 0) + Number(type === "journal"));
  }
  expect(found).toEqual(entries);
  expect(lines.filter(({ type }) => type === "log")).toHaveLength(await count("task_log"));
});
