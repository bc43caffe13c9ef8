// What each example's README says to do, in the current folder.
import assert from "node:assert/strict";
import { execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";

const LEGATE = "node_modules/.bin/legate";
const env = { ...process.env, no_proxy: "127.0.0.1" };
const run = (line) => execSync(line, { env, encoding: "utf8", timeout: 120_000 });

export const EXAMPLES = {
  incident: () =>
    serving("incident", async ({ url, curl }) => {
      const { task } = JSON.parse(run(curl));
      assert.equal(task.status.state, "TASK_STATE_COMPLETED");
      assert.match(JSON.stringify(task.artifacts), /INC-2048/);
      assert.match(await (await fetch(`${url}/console/`)).text(), /<script/);
    }),

  purchase: () =>
    running("node examples/purchase/service.js", /The shop is on/, () =>
      serving("purchase", async ({ url, curl }) => {
        const { id } = JSON.parse(run(curl)).task;
        run(`${LEGATE} send ${url} --task ${id} --data '{"offer":"north"}' --no-wait`);
        for (const _effect of ["charge", "order"]) {
          const approval = JSON.parse(await until(() => run(`${LEGATE} approvals list --json`)));
          run(`${LEGATE} approvals approve ${approval.id}`);
        }
        assert.match(run(`${LEGATE} watch ${url} ${id}`), /order-1/);
      }),
    ),

  chain: () => assert.match(run("node examples/chain/main.js"), /Order A-1001 can be refunded/),

  payroll: () => run("npx vitest run examples/payroll"),

  // A message would go to a real model, so the server is only asked for its card.
  assistant() {
    run("npx vitest run examples/assistant");
    return serving("assistant", ({ url }) => assert.match(run(`${LEGATE} card ${url}`), /^Assistant/));
  },
};

/** Serves an example on a free port, and gives `use` its URL and the curl line that it prints. */
const serving = (example, use) =>
  running(`${LEGATE} serve examples/${example}/agent.ts --listen 0`, /on (?<url>http\S+).*^(?<curl>curl .*?)\n/ms, use);

/** Runs a program while `use` does. That starts once the output matches `ready`, and gets the match's groups. */
async function running(line, ready, use) {
  const [command, ...args] = line.split(" ");
  const child = spawn(command, args, { env, stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(child, "exit");
  let output = "";
  child.stdout.on("data", (text) => {
    output += text;
  });
  try {
    await use((await until(() => ready.exec(output))).groups);
  } finally {
    child.kill();
    await ended;
  }
}

async function until(find) {
  for (const deadline = Date.now() + 30_000; Date.now() < deadline; await sleep(100)) {
    const found = find();
    if (found) return found;
  }
  throw new Error(`After 30 s, nothing came of ${find}`);
}
