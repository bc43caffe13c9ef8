import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { serve } from "legate/server";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { legate, project } from "../../support/command.js";
import { paying } from "../../support/effects.js";
import { restCaller } from "../../support/rest.js";
import { agentOf } from "../../support/server.js";

test("legate approvals asks for a token, and not for a development key, where auth is configured", async () => {
  const folder = project();
  writeFileSync(join(folder, "legate.yaml"), "auth: {}\n");
  const ended = await legate(folder, "approvals", "list").ended;
  expect(ended).toMatchObject({ code: 1, stderr: expect.stringContaining("Set LEGATE_TOKEN") });
});

test("legate approvals lists, approves and denies with the local key, and prints hidden characters visibly", async () => {
  const folder = project();
  const pay = paying((to, task) => task.effect("pay", { args: { to }, run: () => "paid" }));
  const server = await serve(agentOf({ pay }), { listen: 0, store: `sqlite:${join(folder, ".legate/legate.db")}` });
  onTestFinished(server.close);
  const caller = restCaller(() => server.url, server.developmentKeys.caller);
  const disguised = "\u001b[2Kacme\u202e\u009b\u{e0041}";
  const [first, second] = [await caller.send(disguised), await caller.send("other")];
  const idOf = (task) => task.metadata.legate.approval.id;
  const approvals = (cwd, ...args) => legate(cwd, "approvals", ...args, "--url", server.url).ended;

  const [text, json, keyless, asCaller] = await Promise.all([
    approvals(folder, "list"),
    approvals(project(), "list", "--json", `--token=${server.developmentKeys.approver}`),
    approvals(project(), "list"),
    approvals(folder, "approve", idOf(first), `--token=${server.developmentKeys.caller}`),
  ]);
  expect(text.stdout).toContain(String.raw`"to": "\u001b[2Kacme\u202e\u009b\udb40\udc41"`);
  expect(text.stdout + json.stdout).toMatch(/^[\n -~]+$/);
  expect(
    json.stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).args.to),
  ).toContain(disguised);
  expect(keyless).toMatchObject({ code: 1, stderr: expect.stringContaining("--token") });
  expect(asCaller).toMatchObject({ code: 1, stderr: expect.stringContaining("legate.approve") });

  await Promise.all([
    approvals(folder, "approve", idOf(first)),
    approvals(folder, "deny", idOf(second), "--reason", "Who?"),
  ]);
  await caller.until(first.id, "COMPLETED");
  expect((await caller.until(second.id, "REJECTED")).status.message.parts[0].text).toContain("Who?");
});

test("legate approvals shows the owner's later message, and approves only once it is seen, with an edit", async () => {
  const folder = project();
  const editable = z.object({ cents: z.int() });
  const pay = paying((_, task) => task.effect("pay", { args: { cents: 150 }, editable, run: ({ cents }) => cents }));
  const rules = [
    { name: "large", when: 'action == "legate.effect" && args.cents > 100', verdict: "review", approvers: 2 },
  ];
  const store = `sqlite:${join(folder, ".legate/legate.db")}`;
  const server = await serve(agentOf({ pay }), { listen: 0, store, policy: { rules } });
  onTestFinished(server.close);
  const caller = restCaller(() => server.url, server.developmentKeys.caller);
  const task = await caller.send();
  await caller.send({ taskId: task.id, text: "actually, make it 50" });
  const approvals = (command, ...args) =>
    legate(folder, "approvals", command, task.metadata.legate.approval.id, ...args, "--url", server.url).ended;

  const [shown, blind] = await Promise.all([approvals("show"), approvals("approve")]);
  expect(shown.stdout).toContain("actually, make it 50");
  expect(blind).toMatchObject({ code: 1, stderr: expect.stringContaining("--seen") });
  const voted = await approvals("approve", "--seen", "1", "--json");
  expect(JSON.parse(voted.stdout)).toMatchObject({ decision: "vote", votes: 1, approvers: 2 });
  await approvals("approve", "--seen", "1", "--args", '{"cents":50}');
  expect((await caller.until(task.id, "COMPLETED")).artifacts[0].parts[0].data).toBe(50);
});
