import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parts, skill } from "legate";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { legate, project } from "../support/command.js";
import { loopback } from "../support/loopback.js";
import { startLegate, startOfficial } from "../support/sdk-servers.js";
import { host } from "../support/server.js";

describe.each([
  ["Legate", startLegate],
  ["the official SDK", startOfficial],
])("against %s", (_name, start) => {
  let server;
  beforeAll(async () => {
    server = await start();
  });
  afterAll(() => server.close());
  const call = (command, ...args) => legate(project(), command, server.url, ...args, `--token=${server.token ?? ""}`);
  const run = (...args) => call(...args).ended;

  it("a wrong argument exits 2, and a damaged notice of the local server is ignored", async () => {
    const folder = project();
    mkdirSync(join(folder, ".legate"));
    writeFileSync(join(folder, ".legate/serving.json"), "");
    const [bare, card] = await Promise.all([
      run("send", "count", "--timeout", "30"),
      legate(folder, "card", server.url).ended,
    ]);
    expect(bare).toMatchObject({ code: 2, stderr: expect.stringContaining("needs a unit") });
    expect(card).toMatchObject({ code: 0, stderr: "" });
  });

  it("send prints only the output, and its exit code tells how the task stands", async () => {
    const [counted, rejected] = await Promise.all([run("send", "count", "--binding", "grpc"), run("send", "reject")]);
    expect(counted).toEqual({ code: 0, stdout: "one two three four five\n", stderr: "" });
    expect(rejected).toMatchObject({ code: 1, stdout: "", stderr: expect.stringMatching(/rejected.*Not today/) });

    const asked = await run("send", "ask", "--json");
    expect(asked).toMatchObject({ code: 3, stderr: expect.stringContaining("Your name?") });
    const answered = await run("send", "Ada", "--task", JSON.parse(asked.stdout).task.id);
    expect(answered).toEqual({ code: 0, stdout: "Hello Ada\n", stderr: "" });
  });

  it("a task is started, listed, watched and canceled", async () => {
    const id = (await run("send", "hang", "--no-wait")).stdout.trim();
    const watching = call("watch", id, "--json");
    await watching.printed(/TASK_STATE_WORKING/);
    expect(JSON.parse((await run("list", "--state", "working")).stdout).id).toBe(id);
    expect((await run("cancel", id)).stdout).toBe(`Task ${id} is canceled.\n`);
    expect(await watching.ended).toMatchObject({ code: 1, stdout: expect.stringContaining("TASK_STATE_CANCELED") });
  });

  it("chat answers a task's question with the next line", async () => {
    const chat = call("chat");
    chat.child.stdin.end("ask\r\nAda\ndata\n/skill greet\nhi\n");
    expect(await chat.ended).toMatchObject({ code: 0, stdout: 'Hello Ada\n{\n  "sum": 3\n}\nhello\n' });
  });
});

async function serving(run, more = {}) {
  const server = await host({ main: skill({ description: "Main", effect: "read", run, ...more }) });
  const token = await server.issuer.token();
  const start = (folder, command, ...args) => legate(folder, command, server.url, "--token", token, ...args);
  return { url: server.url, start };
}

it("sends files and data, and saves files only inside the folder, replacing none", async () => {
  const { start } = await serving(
    (_text, { message }) => parts(...message.parts, { raw: "aGk=", filename: "../../a.csv", mediaType: "text/csv" }),
    { inputModes: ["*/*"], outputModes: ["*/*"] },
  );
  const folder = project({ "a.csv": "1,2", "order.json": '\ufeff{"id":7}\r\n' });
  const { stdout, code } = await start(folder, "send", "-f", "a.csv", "-d", "@order.json", "-o", "out").ended;
  expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringMatching(/"id": 7.*a\.csv, text\/csv/s) });
  const saved = readdirSync(join(folder, "out")).map((name) => [name, readFileSync(join(folder, "out", name), "utf8")]);
  expect(Object.fromEntries(saved)).toEqual({ "a.csv": "1,2", "a-2.csv": "hi" });
});

it("prints an agent's control characters as escapes, wherever they come", async () => {
  const text = "a\u001b]0;title\u0007\u009b2J\r\u202eb";
  const run = async (_text, task) => {
    await task.progress(text);
    return parts({ text }, { data: { [text]: text } });
  };
  const { start } = await serving(run, { description: text, examples: [text] });
  const [sent, json, card] = await Promise.all(
    [["send", "x"], ["send", "x", "--json"], ["card"]].map((args) => start(project(), ...args).ended),
  );
  const { task } = JSON.parse(json.stdout);
  const got = await start(project(), "get", task.id, "--history").ended;
  expect(task.artifacts[0].parts[0].text).toBe(text);
  for (const { stdout, stderr } of [sent, json, card, got]) {
    expect(stdout).toContain(String.raw`a\u001b]0;title\u0007\u009b2J`);
    expect(stdout + stderr).not.toMatch(/(?!\n)[\p{Cc}\p{Cf}]/u);
  }
});

it("ends quietly when its reader has gone", async () => {
  const { child, ended } = (await serving(() => "words")).start(project(), "send", "x");
  child.stdout.destroy();
  expect(await ended).toMatchObject({ code: 0, stderr: "" });
});

it("exits with 4 when it is not let in, and says so as JSON with --json", async () => {
  const { code, stderr } = await legate(project(), "list", (await serving(() => "")).url, "--json").ended;
  expect({ code, ...JSON.parse(stderr) }).toMatchObject({ code: 4, error: { code: "UNAUTHENTICATED" } });
});

it("sends the development key to the running development server, and to no other", async () => {
  const folder = project({
    "echo/legate.yaml": "listen: 127.0.0.1:0",
    "echo/agent.mjs": `import { agent, skill } from "legate";
      export default agent({ name: "E", description: "E", version: "1.0.0",
        skills: { echo: skill({ description: "Echo", effect: "read", run: (text) => text }) } });`,
  });
  const served = legate(folder, "serve", "echo/agent.mjs", "--json");
  const { url } = JSON.parse(await served.printed(/.*\n/));
  const card = await (await fetch(`${url}/.well-known/agent-card.json`)).text();
  const presented = [];
  const other = await loopback((request, response) => {
    presented.push(request.headers.authorization);
    if (request.method === "GET") response.end(card.replaceAll(url, other.url));
    else response.writeHead(401).end();
  });

  const [own, foreign] = await Promise.all([url, other.url].map((to) => legate(folder, "send", to, "hi").ended));
  expect(own).toMatchObject({ code: 0, stdout: "hi\n" });
  expect(readdirSync(join(folder, "echo/.legate"))).toContain("caller.key");
  expect(foreign.code).toBe(4);
  expect(presented).toEqual([undefined, undefined]);
});
