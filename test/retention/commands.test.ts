import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { legate, project } from "../support/command.js";
import { spawnServer } from "../support/process.js";
import { filesUnder, filesWith } from "../support/retention.js";
import { POSTGRES, STORES } from "../support/stores.js";

const AGENT = new URL("agent.ts", import.meta.url);
const ALICE = ["--tenant", "acme", "--user", "alice-name"];

async function serving(keys = {}) {
  const server = await spawnServer(AGENT, { cluster: { poll: 100 }, ...keys });
  const run = (...args) => legate(server.folder, ...args).ended;
  async function json(...args) {
    const { code, stdout, stderr } = await run(...args, "--json");
    if (code !== 0) throw new Error(stderr);
    return JSON.parse(stdout);
  }
  const [alice, bob] = [await server.as({ user: "alice-name" }), await server.as({ user: "bob" })];
  return { server, run, json, alice, bob, data: dirname(server.config.store.replace("sqlite:", "")) };
}

const isPrivate = (path) => (statSync(path).mode & 0o077) === 0;

describe("legate erase", () => {
  it("asks first, and then leaves no trace in the files of a server that is busy", async () => {
    const { run, json, alice, bob, data } = await serving();
    // Rows of many sizes that grow side by side, so that SQLite moves them between pages.
    const text = (name, n) => `${name}-text `.repeat(1 + ((n * 7) % 40));
    for (let round = 0; round < 4; round++) {
      const sends = Array.from({ length: 40 }, (_, n) => [
        alice.send({ skill: ["echo", "ask", "reply"][n % 3], text: text("alice", n) }),
        bob.send(text("bob", n)),
      ]);
      await Promise.all(sends.flat());
    }
    await alice.send({ skill: "file", text: "alice-text" });

    expect(await run("erase", ...ALICE)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/removes 109 tasks.*52 replies.*Unfinished: 52.*add --yes/s),
    });
    expect((await json("erase", ...ALICE, "--dry-run")).found.tasks).toBe(109);
    expect(filesWith(data, "alice-text")).not.toEqual([]);

    let [busy, sent] = [true, 0];
    const load = (async () => {
      for (; busy && sent < 5000; sent++) await bob.send("bob-text");
    })();
    const erased = await json("erase", ...ALICE, "--yes").finally(() => {
      busy = false;
    });
    await load;
    expect(erased.removed).toMatchObject({ tasks: 109, replies: 52 });
    expect(JSON.stringify(erased)).not.toContain("alice");
    expect(filesWith(data, "alice-")).toEqual([]);
    expect(filesUnder(join(data, "files"))).toEqual([]);
    expect((await bob.list()).totalSize).toBe(160 + sent);
    expect((await run("audit", "verify")).code).toBe(0);
  });

  it.each([
    [[], "Name a --task"],
    [["--user", "alice"], "--user needs --tenant"],
    [["--tenant", "acme", "--user", ""], "user must be 1 to"],
    [["--task", "12"], "task must be a task's id"],
    [["--from", "x", "--tenant", "acme"], "--from cannot be combined"],
    [["--tenant", "acme"], "There is no store"],
  ])("refuses %j", async (args, message) => {
    const ended = await legate(project(), "erase", "--yes", ...args).ended;
    expect(ended).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
  });
});

it.each(STORES)("legate export writes one user's data and files, privately, from %s", async (kind) => {
  const { server, run, json, alice, bob } = await serving({ kind });
  for (const skill of ["echo", "reply", "file"]) {
    await alice.send({ skill, text: "alice-text\n\0é" });
    await bob.send({ skill, text: "bob-text" });
  }
  expect((await json("export", ...ALICE, "out")).exported).toEqual({
    tasks: 2,
    replies: 1,
    files: 1,
    conversations: 0,
    pseudonyms: 1,
  });

  const out = join(server.folder, "out");
  const lines = readFileSync(join(out, "data.jsonl"), "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  const first = (type) => lines.find((line) => line.type === type);
  expect(first("task").record).toMatchObject({ skill: "echo", outcome: "completed" });
  expect(first("log").notes.find((note) => note.message).message.parts).toEqual([{ text: "alice-text\n\0é" }]);
  expect(first("journal")).toMatchObject({ task: first("task").task, slot: expect.stringContaining("remember") });
  expect(first("reply").messages.answer.parts).toEqual([{ text: "alice-text\n\0é" }]);
  expect(first("file").filename).toBe("../report.txt");
  expect(readFileSync(join(out, first("file").path), "utf8")).toBe("alice-text\n\0é".padEnd(1_100_000, "."));
  expect(filesWith(out, "bob")).toEqual([]);
  expect([out, ...filesUnder(out)].every(isPrivate)).toBe(true);
  expect((await run("export", ...ALICE, "out")).stderr).toContain("exists already");
});

describe("legate backup", () => {
  it("copies a running deployment, to which later erasures can be applied again", async () => {
    const { server, run, json, alice, bob } = await serving();
    await alice.send({ skill: "file", text: "alice-text" });
    await alice.send({ skill: "reply", text: "alice-text" });
    const { id } = await bob.send({ skill: "file", text: "bob-text" });
    const waiting = await bob.send({ skill: "ask" });
    expect((await run("backup", "copy")).stdout).toMatch(/3 tasks and 2 files.*cannot be restored without the secret/s);
    const copy = join(server.folder, "copy");
    expect([copy, ...filesUnder(copy)].every(isPrivate)).toBe(true);
    expect(existsSync(join(copy, "secret"))).toBe(false);
    await json("backup", "--with-secret", "whole");
    expect(readFileSync(join(server.folder, "whole/secret"), "utf8")).toBe(server.config.secret);

    await json("erase", ...ALICE, "--yes");
    const record = (await run("erasures")).stdout;
    await server.kill("SIGTERM");

    const restored = await serving({ ...server.config, store: `sqlite:${copy}/legate.db`, issuer: server.issuer });
    const since = await restored.alice.send("since");
    const file = join(server.folder, "erasures.jsonl");
    writeFileSync(file, record.replace('"user"', '"task"'));
    expect((await restored.run("erase", "--from", file, "--yes")).stderr).toContain("erasures.jsonl:1 is not a line");
    writeFileSync(file, `\uFEFF${record.replaceAll("\n", "\r\n")}`);
    expect((await restored.json("erase", "--from", file, "--yes")).removed).toMatchObject({ tasks: 1, replies: 1 });
    expect(await restored.json("erase", "--from", file, "--yes")).toEqual({ erasures: [] });
    expect(filesWith(copy, "alice-text")).toEqual([]);
    expect((await restored.alice.list()).tasks.map((task) => task.id)).toEqual([since.id]);

    const [{ url }] = (await restored.bob.get(id)).artifacts[0].parts;
    expect(await (await restored.bob.request("GET", url)).text()).toBe("bob-text".padEnd(1_100_000, "."));
    await restored.bob.send({ taskId: waiting.id, text: "because" });
    await restored.bob.until(waiting.id, "COMPLETED");
  });

  it.runIf(POSTGRES)("points to PostgreSQL's own tools", async () => {
    const { run } = await serving({ kind: "postgres" });
    expect(await run("backup", "copy")).toMatchObject({ code: 1, stderr: expect.stringContaining("pg_dump") });
  });
});

it("legate serve says how long tasks are kept", async () => {
  const { printed } = legate(project(), "serve", AGENT.pathname, "--listen", "127.0.0.1:0");
  expect(await printed(/Finished.*/)).toBe("Finished tasks are kept for 30 days (retention.tasks)");
});
