// What each example's README says to do, in the current folder.
import assert from "node:assert/strict";
import { run, running, until } from "./processes.js";

const LEGATE = "node_modules/.bin/legate";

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

  assistant() {
    run("npx vitest run examples/assistant");
    run("npx vite build examples/assistant/chat");
  },
};

/** Serves an example on a free port, and gives `use` its URL and the curl line that it prints. */
const serving = (example, use) =>
  running(`${LEGATE} serve examples/${example}/agent.ts --listen 0`, /on (?<url>http\S+).*^(?<curl>curl .*?)\n/ms, use);
