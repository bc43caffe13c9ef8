import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { legate, project } from "../../support/command.js";
import { spawnServer } from "../../support/process.js";
import { restCaller } from "../../support/rest.js";
import { STORES } from "../../support/stores.js";
import { operate } from "./support.js";

/** The handler does not await its payment's branch, so a renamed payment pauses it at once and not after a stall. */
const source = (name, version) => `
  import { appendFileSync } from "node:fs";
  import { agent, skill } from "legate";
  const pay = { args: {}, run: () => appendFileSync(new URL("payments", import.meta.url), "paid\\n") };
  const order = skill({
    description: "Orders",
    effect: "write",
    resumable: true,
    async run(_, task) {
      task.effect("${name}", pay);
      await task.ask("address", "Where to?");
    },
  });
  export default agent({ name: "Shop", description: "Sells", version: "${version}", skills: { order } });`;

test.each(STORES)("a renamed effect is predicted, pauses, and completes after a rollback, on %s", async (kind) => {
  const [old, renamed] = [source("pay", "1.0.0"), source("charge", "1.1.0")];
  const folder = project({ "agent.mjs": old, "old.mjs": old, "new.mjs": renamed });
  const server = await spawnServer(join(folder, "agent.mjs"), { kind });
  const deploy = (code) => {
    writeFileSync(join(folder, "agent.mjs"), code);
    return server.restart("SIGTERM");
  };
  const [caller, operator] = [await server.as(), await operate(server)];
  const { id } = await caller.send();

  const check = (...args) =>
    legate(folder, "tasks", "check", "new.mjs", "--config", join(server.folder, "legate.yaml"), ...args).ended;
  const [alone, beside] = await Promise.all([check(), check("--previous", "old.mjs")]);
  expect(alone).toMatchObject({ code: 1, stderr: "" });
  expect(alone.stdout).toContain(`Would pause:\n  ${id} (order): The handler did not come back to task.effect("pay")`);
  expect(beside).toMatchObject({ code: 0, stdout: expect.stringContaining("1 would go on, 0 would pause") });

  await deploy(renamed);
  await caller.start({ taskId: id, text: "Home" });
  expect(await operator.untilPaused(id)).toMatchObject({ reason: "diverged", call: 'task.effect("pay")' });
  await deploy(old);
  await caller.until(id, "COMPLETED");
  expect(readFileSync(join(folder, "payments"), "utf8")).toBe("paid\n");
});

test("legate serve --previous finishes an old task on its old code", async () => {
  const folder = project({ "old.mjs": source("pay", "1.0.0"), "new.mjs": source("charge", "2.0.0") });
  const server = await spawnServer(join(folder, "old.mjs"));
  const { send, token } = await server.as();
  const { id } = await send();
  await server.kill();

  const next = legate(folder, "serve", "new.mjs", "--previous", "old.mjs", "-c", join(server.folder, "legate.yaml"));
  const url = await next.printed(/http:\/\/127\.0\.0\.1:\d+/);
  const answered = await restCaller(() => url, token).send({ taskId: id, text: "Home" });
  expect(answered.status.state).toBe("TASK_STATE_COMPLETED");
  expect(readFileSync(join(folder, "payments"), "utf8")).toBe("paid\n");
});
