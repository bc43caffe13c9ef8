import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, it, vi } from "vitest";
import { legate, paste, project } from "../support/command.js";
import { loopback } from "../support/loopback.js";

const CURL = /^curl .*(?=\n)/m;

const agentWith = (members, top = "") => `import { agent, skill } from "legate";
${top}
export default agent({
  name: "Echo",
  description: "Echoes",
  version: "1.0.0",
  skills: { echo: skill({ description: "Echo", effect: "read", ${members} }) },
});`;

const ECHO = agentWith("run: (text) => text");
const answerOf = ({ task }) => task.artifacts[0].parts[0].text;

describe("legate serve", () => {
  it("finds agent.ts and legate.yaml, and prints a line that starts a new task each time it is pasted", async () => {
    const example = `it's "$(echo hi)" \`echo hi\` \\ $HOME !! \n\u001b[2J\u009b\u202e 😀`;
    const folder = project({
      "agent.ts": agentWith(`examples: [${JSON.stringify(example)}], run: echo`, 'import { echo } from "./echo.js";'),
      "echo.ts": "export const echo = (text: string): string => text;",
      "legate.yaml": "listen: 127.0.0.1:0\nstore: sqlite:data/tasks.db",
    });
    const line = await legate(folder, "serve").printed(CURL);
    const answers = [await paste(line), await paste(line)];

    expect(line).not.toMatch(/[\p{Cc}\p{Cf}]/u);
    expect(answers.map(answerOf)).toEqual([example, example]);
    expect(answers[0].task.id).not.toBe(answers[1].task.id);
    expect(existsSync(join(folder, "data/tasks.db"))).toBe(true);
  });

  it("serves several files, whose agents can delegate to each other", async () => {
    const delegate = 'task.delegate("ask", { peer: "Back", input: text, output: ANY }).then(({ text }) => text)';
    const any = 'const ANY = { "~standard": { version: 1, vendor: "test", validate: (value) => ({ value }) } };';
    const folder = project({
      "front.mjs": agentWith(`examples: ["hi"], peers: ["Back"], run: (text, task) => ${delegate}`, any),
      "back.mjs": agentWith('run: (text) => text + " from Back"').replace('name: "Echo"', 'name: "Back"'),
    });
    const line = await legate(folder, "serve", "front.mjs", "back.mjs", "-l", "0").printed(CURL);
    expect(answerOf(await paste(line))).toBe("hi from Back");
  });

  it("prints a line that works for the example agent", async () => {
    const example = fileURLToPath(new URL("../../examples/incident/agent.ts", import.meta.url));
    const tools = { read_logs: "read", read_metrics: "read" };
    const monitoring = { command: "node", args: [join(example, "../monitoring/server.js")], tools };
    const folder = project({ "legate.yaml": JSON.stringify({ mcp: { servers: { monitoring } } }) });
    const { task } = await paste(await legate(folder, "serve", example, "--listen", "0").printed(CURL));
    expect(task.status.state).toBe("TASK_STATE_COMPLETED");
  });

  it("prints a line that lists tasks when it knows no valid input", async () => {
    const input = `{ "~standard": { version: 1, vendor: "test", validate: () => ({ issues: [{ message: "No" }] }) } }`;
    const folder = project({ "agent.mjs": agentWith(`input: ${input}, run: () => "ran"`) });
    expect(await paste(await legate(folder, "serve", "-l", "0").printed(CURL))).toMatchObject({ tasks: [] });
  });

  it.each(["agent.ts", "agent.mjs"])("gives %s the server's own copy of legate", async (file) => {
    const folder = project({
      [file]: agentWith('run: (_text, task) => parts({ text: "same" })', 'import { parts } from "legate";'),
      "node_modules/legate/index.js": 'throw new Error("Another copy");',
    });
    expect(answerOf(await paste(await legate(folder, "serve", "-l", "0").printed(CURL)))).toBe("same");
  });

  it("logs a rejection that a handler left behind, and keeps serving", async () => {
    const folder = project({ "agent.mjs": agentWith('run() { Promise.reject(new Error("Stray")); return "ok"; }') });
    const server = legate(folder, "serve", "-l", "0");
    const line = await server.printed(CURL);
    await paste(line);
    await server.printed(/"message":"Stray"/, "stderr");
    expect(answerOf(await paste(line))).toBe("ok");
  });

  it.each(["SIGTERM", "SIGINT"] as const)("lets a running task finish on %s", async (signal) => {
    const run = `async run() {
      writeFileSync("started", "");
      while (!existsSync("go")) await new Promise((resolve) => setTimeout(resolve, 10));
      return "finished";
    }`;
    const folder = project({ "agent.mjs": agentWith(run, 'import { existsSync, writeFileSync } from "node:fs";') });
    const server = legate(folder, "serve", "-l", "0");
    const answer = paste(await server.printed(CURL));
    await vi.waitUntil(() => existsSync(join(folder, "started")), 20_000);

    server.child.kill(signal);
    await server.printed(/Draining/, "stderr");
    writeFileSync(join(folder, "go"), "");

    expect(answerOf(await answer)).toBe("finished");
    expect((await server.ended).code).toBe(0);
  });
});

describe("a mistake", () => {
  async function failure(files, ...args) {
    const { code, stdout, stderr } = await legate(project(files), "serve", ...args).ended;
    expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
    expect(stderr).not.toMatch(/node:internal|dist\/\w+\/.*:\d+/);
    return stderr;
  }

  it.each([
    ["no agent", {}, [], "There is no agent.ts here"],
    ["a wrong file name", {}, ["agnet.ts"], "There is no file agnet.ts"],
    ["a missing configuration", { "agent.mjs": ECHO }, ["-c", "prod.yaml"], "prod.yaml: cannot be read"],
    ["an unknown key", { "agent.mjs": ECHO, "legate.yaml": "\nlisen: 1" }, [], "legate.yaml:2: lisen: unknown key"],
    ["no default export", { "agent.mjs": "export const a = 1;" }, [], "must have: export default agent("],
    ["broken TypeScript", { "agent.ts": "\nconst a: = 1;" }, [], /Cannot load agent.ts.*agent.ts:2/s],
    ["broken JavaScript", { "agent.mjs": "\nconst = 1;" }, [], /Cannot load agent.mjs.*agent.mjs:2/s],
    ["a file saved as ANSI", { "agent.mjs": Buffer.from('\n"Grüße";', "latin1") }, [], "line 2 is not UTF-8"],
    ["a missing package", { "agent.ts": 'import "left-out";' }, [], "Cannot find module 'left-out'"],
    ["a throw while loading", { "agent.ts": '\nthrow new Error("No key");' }, [], /No key.*agent.ts:2/s],
    ["a bad skill", { "agent.mjs": ECHO.replace('"read"', '"reed"') }, [], "effect"],
    ["a missing certificate", { "agent.mjs": ECHO, "legate.yaml": "tls: {cert: a.pem, key: b}" }, ["-l", "0"], "a.pem"],
    [
      "a certificate that is not PEM",
      { "agent.mjs": ECHO, "a.pem": "", "legate.yaml": "tls: {cert: a.pem, key: b}" },
      ["-l", "0"],
      "a.pem cannot be read as the PEM text of a certificate",
    ],
  ])("is explained without a stack trace: %s", async (_name, files, args, message) => {
    expect(await failure(files, ...args)).toMatch(message);
  });

  it("is explained without a stack trace: a port in use", async () => {
    const { port } = await loopback(() => {});
    expect(await failure({ "agent.mjs": ECHO }, "-l", `${port}`)).toMatch(`${port}: the address is in use`);
  });
});

it("shows its commands in the help", async () => {
  expect(await legate(project(), "--help").ended).toMatchObject({ code: 0, stdout: expect.stringContaining("serve") });
});
