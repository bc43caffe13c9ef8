/** The project that `legate init` writes. */
import { manifest } from "../manifest.js";

export const IGNORED = "node_modules/\n.legate/\n";

const json = (value: object) => `${JSON.stringify(value, null, 2)}\n`;

interface Project {
  name: string;
  /** The version or source of Legate to depend on. */
  legate: string;
  /** Whether a pnpm workspace around the project decides which install scripts run. */
  inWorkspace: boolean;
}

export function projectFiles({ name, legate, inWorkspace }: Project): Record<string, string> {
  const { dependencies, devDependencies: tools } = manifest;
  return {
    "package.json": json({
      name,
      private: true,
      type: "module",
      scripts: {
        start: "legate serve",
        dev: "legate serve --watch",
        test: "vitest run && legate policy test",
        check: "tsc",
      },
      dependencies: { legate, zod: dependencies.zod },
      devDependencies: { "@types/node": tools["@types/node"], typescript: tools.typescript, vitest: tools.vitest },
      // SQLite's native addon needs an install script, which npm and Yarn each allow with a different key.
      allowScripts: { "better-sqlite3": true, protobufjs: false },
      dependenciesMeta: { "better-sqlite3": { built: true } },
    }),
    ...(!inWorkspace && { "pnpm-workspace.yaml": PNPM_SETTINGS }),
    "tsconfig.json": json({
      compilerOptions: {
        target: "es2023",
        module: "nodenext",
        types: ["node"],
        strict: true,
        noEmit: true,
        skipLibCheck: true,
      },
    }),
    "agent.ts": agentSource(name),
    "agent.test.ts": TEST,
    "legate.yaml": CONFIG,
    "policy.test.yaml": POLICY_TEST,
  };
}

const PNPM_SETTINGS = `# Only pnpm reads this file. It lets better-sqlite3 install SQLite's native addon.
packages: ["."]
allowBuilds:
  better-sqlite3: true
  protobufjs: false
# The same for pnpm before 10.26.
onlyBuiltDependencies: [better-sqlite3]
`;

const agentSource = (name: string) => `import { agent, skill } from "legate";
import { z } from "zod";

export default agent({
  name: "${name}",
  description: "Greets people, and sends them gifts",
  version: "1.0.0",
  defaultSkill: "greet",
  skills: {
    greet: skill({
      description: "Greet someone by name",
      effect: "read",
      examples: ["Ada"],
      run: (name) => \`Hello, \${name}!\`,
    }),

    // legate send http://127.0.0.1:4100 --skill gift --data '{"to":"Ada","cents":500}'
    gift: skill({
      description: "Send a gift",
      effect: "external_write",
      resumable: true,
      input: z.object({ to: z.string(), cents: z.int().positive() }),
      async run(gift, task) {
        // The task can wait here for days, and across restarts.
        const note = await task.ask("note", "What shall the card say?");
        // An effect waits for an approval unless a rule allows it, and is never repeated after a crash.
        return task.effect("send", {
          args: { ...gift, note },
          run: ({ to, note }) => \`Sent to \${to}: \${note}\`,
        });
      },
    }),
  },
});
`;

const TEST = `import { testAgent } from "legate/testing";
import { expect, onTestFinished, test } from "vitest";
import definition from "./agent.js";

async function start() {
  const agent = await testAgent(definition);
  onTestFinished(() => agent.close());
  return agent;
}

test("greets by name", async () => {
  const agent = await start();
  expect((await agent.send("Ada")).text).toBe("Hello, Ada!");
});

test("sends a gift once it is approved, also after a restart", async () => {
  const agent = await start();
  const task = await agent.send({ to: "Ada", cents: 5000 }, { skill: "gift" });
  await task.answer("Thank you");
  expect(task.approval?.args).toEqual({ to: "Ada", cents: 5000, note: "Thank you" });

  await agent.restart();
  await task.approve();
  expect(task.text).toBe("Sent to Ada: Thank you");
});
`;

const CONFIG = `# yaml-language-server: $schema=./node_modules/legate/dist/legate.schema.json

# With no auth, the server stays on loopback, and only the development key in .legate/ gets in.
listen: 127.0.0.1:4100
store: sqlite:.legate/legate.db

policy:
  rules:
    - name: small-gifts
      when: skill == "gift" && args.cents <= 2000
      verdict: allow
`;

const POLICY_TEST = `# legate policy test
cases:
  - name: a small gift needs no approval
    skill: gift
    action: legate.effect
    args: { to: Ada, cents: 2000 }
    expect: allow
  - name: a large gift does
    skill: gift
    action: legate.effect
    args: { to: Ada, cents: 2001 }
    expect: review
`;
