import { execFile } from "node:child_process";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { z } from "zod";
import { findDependencySpecifier } from "../../src/cli/project/dependency.js";
import { buildConfigSchema } from "../../src/cli/project/schema.js";
import { legate, project } from "../support/command.js";

const ROOT = resolve(import.meta.dirname, "../..");

describe("legate init", () => {
  it("writes a project whose tests pass, and never writes over one", async () => {
    const folder = project({ ".gitignore": "notes", "node_modules/.keep": "" });
    expect((await legate(folder, "init").ended).code).toBe(0);
    const read = (name) => readFileSync(join(folder, name), "utf8");
    expect(JSON.parse(read("package.json")).dependencies.legate).toBe(`file:${ROOT}`);
    expect(parse(read("pnpm-workspace.yaml")).allowBuilds["better-sqlite3"]).toBe(true);
    expect(read(".gitignore")).toMatch(/^notes\n.*^\.legate\/$/ms);

    symlinkSync(ROOT, join(folder, "node_modules/legate"));
    for (const name of ["zod", "vitest"])
      symlinkSync(join(ROOT, "node_modules", name), join(folder, "node_modules", name));
    const [tests, policy, again] = await Promise.all([
      promisify(execFile)(process.execPath, ["node_modules/vitest/vitest.mjs", "run", "--reporter=json"], {
        cwd: folder,
      }),
      legate(folder, "policy", "test").ended,
      legate(folder, "init").ended,
    ]);
    expect(JSON.parse(tests.stdout)).toMatchObject({ numPassedTests: 2, success: true });
    expect(policy).toMatchObject({ code: 0, stdout: expect.stringContaining("2 cases, 0 failed") });
    expect(again).toMatchObject({ code: 1, stderr: expect.stringContaining("Nothing was written") });
  }, 60_000);

  it.each([
    ["https://registry.example.com/legate/-/legate-0.1.0.tgz", /^\^\d/],
    [undefined, /^\^\d/],
    ["file:legate.tgz", /^file:\/.*legate\.tgz$/],
    ["file:gone.tgz", /^file:\/.*node_modules\/legate$/],
    ["git+https://example.com/legate.git#abc", /^git\+/],
  ])("depends on the copy that came from %s", (resolved, expected) => {
    const lockfile = JSON.stringify({ packages: { "node_modules/legate": { resolved } } });
    const folder = project({ "node_modules/.package-lock.json": lockfile, "legate.tgz": "" });
    expect(findDependencySpecifier(join(folder, "node_modules/legate"))).toMatch(expected);
  });

  it.each([
    ["0.1.0", /^\^\d/],
    ["file:legate.tgz", /^file:\/.*legate\.tgz$/],
  ])("depends on the copy that pnpm installed as %s", (version, expected) => {
    const lockfile = `packages:\n\n  legate@${version}:\n    resolution: {}\n`;
    const folder = project({ "node_modules/.pnpm/lock.yaml": lockfile, "legate.tgz": "" });
    expect(findDependencySpecifier(join(folder, "node_modules/.pnpm/legate@x/node_modules/legate"))).toMatch(expected);
  });

  it("leaves a project in the pnpm workspace that is around it", async () => {
    const folder = project({ "pnpm-workspace.yaml": "packages: [agents/*]" });
    const { code, stdout } = await legate(folder, "init", "agents/orders").ended;
    expect([code, stdout.includes("agent.ts"), stdout.includes("pnpm-workspace.yaml")]).toEqual([0, true, false]);
  });
});

it("the JSON Schema takes a file as it is written, and finds mistakes", () => {
  const schema = z.fromJSONSchema(buildConfigSchema());
  const valid = (yaml) => schema.safeParse(parse(yaml)).success;
  expect(valid(`listen: 4100\nprotocols: [1.0, 0.3]\nlog:\n  level: \${LEVEL}\nlimits: {}`)).toBe(true);
  expect(["lisen: 4100", "log: { level: loud }", "policy: { rules: [{ name: a }] }"].filter(valid)).toEqual([]);
});

const POLICY = `policy:
  rules:
    - { name: small, when: 'args.cents <= 2000', verdict: allow }
    - { name: probing, when: 'risk.probes > 20', verdict: deny }
    - { name: trial, when: 'caller.tenant == "acme"', verdict: deny, mode: monitor }
    - { name: unused, when: 'skill == "other"', verdict: review }`;

it("config check names the line of a faulty rule", async () => {
  const folder = project({ "legate.yaml": POLICY, "bad.yaml": POLICY.replace("risk.", "risc.") });
  const [good, bad] = await Promise.all(
    [[], ["-c", "bad.yaml"]].map((args) => legate(folder, "config", "check", ...args).ended),
  );
  expect(good).toMatchObject({ code: 0, stdout: expect.stringContaining("4 rules") });
  expect(bad).toMatchObject({ code: 1, stderr: expect.stringContaining("bad.yaml:4: policy.rules[1].when") });
});

it("config check finds a mistake in a PostgreSQL URL", async () => {
  const folder = project({ "legate.yaml": "store: postgres://legate@db.test/legate?sslmod=verify-full" });
  const { code, stderr } = await legate(folder, "config", "check").ended;
  expect([code, stderr]).toEqual([1, expect.stringContaining("store: its URL has the parameter sslmod")]);
});

it("policy test and policy explain give the server's verdicts", async () => {
  const cases = `cases:
  - &refund { name: small, skill: refund, effect: external_write, args: { cents: 5 }, expect: allow, rule: small }
  - { <<: *refund, name: text is no number, args: { cents: "5" } }
  - { <<: *refund, name: prober, risk: { probes: 21 }, expect: deny, rule: probing }`;
  const folder = project({ "legate.yaml": POLICY, "policy.test.yaml": `\ufeff${cases.replaceAll("\n", "\r\n")}` });
  const request = ["--skill", "refund", "--effect", "destructive", "--tenant", "acme", "--args", '{"cents":2001}'];
  const [tested, explained] = await Promise.all(
    [["test"], ["explain", ...request]].map((args) => legate(folder, "policy", ...args, "--json").ended),
  );
  expect(tested.code).toBe(1);
  expect(JSON.parse(tested.stdout)).toMatchObject({
    cases: [{ verdict: "allow" }, { verdict: "review", problem: expect.any(String) }, { verdict: "deny" }],
    failed: 1,
    untested: ["trial", "unused"],
  });
  const { verdict, rules } = JSON.parse(explained.stdout);
  expect(verdict).toBe("review");
  expect(rules.filter(({ result }) => result === "matches")).toMatchObject([{ name: "trial", enforced: false }]);
});

it("serve --watch starts again after a change, and outlives a mistake", async () => {
  const folder = project({
    "agent.mjs": `import { agent, skill } from "legate";
      import { name } from "./lib/name.mjs";
      export default agent({ name, description: "E", version: "1.0.0",
        skills: { echo: skill({ description: "Echo", effect: "read", run: (text) => text }) } });`,
    "lib/name.mjs": 'export const name = ""; throw new Error("Not yet");',
  });
  const server = legate(folder, "serve", "--watch", "-l", "0");
  try {
    await server.printed(/Not yet.*Waiting for a change/s, "stderr");
    for (const name of ["First", "Second"]) {
      writeFileSync(join(folder, "lib/name.mjs"), `export const name = "${name}";`);
      await server.printed(new RegExp(`Serving ${name}`));
    }
  } finally {
    server.child.kill("SIGTERM");
  }
  expect((await server.ended).code).toBe(0);
}, 60_000);
