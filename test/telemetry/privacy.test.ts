import { skill } from "legate";
import { pino } from "pino";
import { expect, test } from "vitest";
import { z } from "zod";
import { paying } from "../support/effects.js";
import { httpTools } from "../support/mcp.js";
import { ECHOED, hooked, sink } from "../support/push.js";
import { collect, restCaller } from "../support/rest.js";
import { host } from "../support/server.js";
import { names, receiver, scrape, TOKEN, TRACE, traced, traceparent } from "./support.js";

const reading = (run, more = {}) => skill({ description: "Read", effect: "read", run, ...more });

function verbose() {
  const lines = [];
  return { lines, logger: pino({ level: "trace" }, { write: (line) => lines.push(line) }) };
}

test("no span, metric or log line holds a payload, a credential or a caller's name", async () => {
  const [collector, tools, hook] = await Promise.all([receiver(), httpTools(), sink()]);
  const { lines, logger } = verbose();
  const everything = paying(
    async (text, task) => {
      task.progress(text);
      await task.step("fails", () => Promise.reject(new Error(text))).catch(() => {});
      await task.stream("words", ({ emit }) => emit(text));
      await task.tool("look", { tool: "kit.echo", args: { text }, output: z.unknown() });
      const answer = await task.ask("question", text);
      return task.effect("pay", { args: { text, answer }, once: text, run: (args) => args });
    },
    { tools: ["kit.echo"] },
  );
  const skills = {
    everything,
    echo: reading((text) => text),
    refuse: reading((text, task) => task.reject(text)),
    strict: reading(() => {}, { input: z.strictObject({}) }),
  };
  const server = await host(skills, {
    logger,
    egress: { allow: [hook.url] },
    mcp: { servers: { kit: { ...tools.keys, bearer: "PLANTED-tool-key", tools: { echo: "read" } } } },
    telemetry: { ...collector.telemetry({ headers: { "x-api-key": "PLANTED" } }), metrics: { token: TOKEN } },
  });
  const caller = await server.as({ tenant: "PLANTED", agent: "PLANTED-agent", user: "PLANTED-user" });
  const approver = await server.as({ tenant: "PLANTED", agent: "PLANTED-ops", scopes: ["legate.approve"] });
  const headers = { traceparent, baggage: "user=PLANTED", "idempotency-key": "PLANTED", "user-agent": "PLANTED" };

  const first = { skill: "everything", text: "PLANTED text", messageId: "PLANTED-id", contextId: "PLANTED-context" };
  const { id } = await caller.send(first, { headers });
  const { metadata } = await caller.send({ taskId: id, text: "PLANTED answer" });
  await approver.call("POST", `/_legate/approvals/${metadata.legate.approval.id}/approve`, {});
  expect(JSON.stringify((await caller.until(id, "COMPLETED")).artifacts)).toContain("PLANTED answer");
  await collect(caller.stream({ skill: "refuse", text: "PLANTED reason" }));
  await caller.send({ skill: "echo" }, hooked({ url: `${hook.url}/PLANTED`, token: "PLANTED" }));
  await hook.got(ECHOED);
  const refused = await Promise.allSettled([
    caller.send({ skill: "strict", data: { PLANTED: 1 } }),
    caller.send({ skill: "PLANTED" }),
    caller.get("PLANTED"),
    restCaller(() => server.url, "PLANTED-token").send(),
  ]);
  expect(refused.map(({ reason }) => reason?.status)).toEqual([400, 400, 404, 401]);
  const metrics = Object.keys(await scrape(server)).join("\n");
  await server.close();

  expect(names(collector.spans)).toEqual(expect.arrayContaining(['task.effect("pay")', "tools/call kit.echo"]));
  expect(metrics).toContain('skill="everything"');
  expect(lines.join("")).toContain(id);
  const everythingSaid = [...collector.requests.map(({ body }) => body), metrics, ...lines].join("\n");
  for (const secret of ["PLANTED", caller.token, approver.token, TOKEN]) expect(everythingSaid).not.toContain(secret);
});

test("log lines about a task name it and its trace", async () => {
  const collector = await receiver();
  const { lines, logger } = verbose();
  const broken = reading(() => Promise.reject(new Error("The disk is full")));
  const server = await host({ broken }, { logger, telemetry: collector.telemetry() });
  const { id } = await (await server.as()).send("hi", traced);
  await server.close();
  const about = { task: id, trace_id: TRACE, skill: "broken" };
  expect(lines.map((line) => JSON.parse(line)).filter(({ task }) => task)).toMatchObject([
    { ...about, action: expect.stringContaining("send") },
    { ...about, msg: "a task failed", span_id: collector.named("run broken")[0].spanId },
    { ...about, action: "task.end", outcome: "failed_before_effect" },
  ]);
});
