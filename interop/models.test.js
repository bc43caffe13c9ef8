// The manual's LangGraph and OpenAI Agents examples, inside a Legate process, against a mock of OpenAI's API.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { after, before, beforeEach, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { startLegate } from "./support/legate.js";
import { manualAgent } from "./support/manual-agent.js";
import { openAiApi } from "./support/openai-api.js";

const ANSWER = "One moment. Refunded 80 cents.";
const support = (name) => new URL(`support/${name}.js`, import.meta.url);

const api = await openAiApi();
after(() => api.close());
Object.assign(process.env, {
  OPENAI_BASE_URL: `${api.url}/v1`,
  OPENAI_API_KEY: "test",
  OPENAI_AGENTS_DISABLE_TRACING: "1",
  LANGSMITH_TRACING: "false",
  NODE_OPTIONS: `--import=${support("loopback-only")}`,
});

for (const packageName of ["langchain", "@openai/agents"]) {
  describe(packageName, () => {
    let file;
    let legate;
    before(async () => {
      file = manualAgent(packageName);
      legate = await startLegate(["serve", file]);
    });
    beforeEach(() => api.reset());
    after(() => legate?.close());

    const send = async (text, options) => (await legate.connect()).send(text, options);
    const approvalOf = ({ task }) => task.metadata.legate.approval?.id ?? assert.fail(legate.log);

    /** Polls the task until its result satisfies `holds`. */
    async function until({ task }, holds) {
      for (let tries = 0; tries < 600; tries++) {
        const current = await legate.get(`/tasks/${task.id}`);
        const text = current.artifacts?.[0].parts.map((part) => part.text).join("");
        if (holds({ text, outcome: current.metadata.legate.outcome })) return text;
        await sleep(100);
      }
      assert.fail(legate.log);
    }
    const ended = (result) => until(result, ({ outcome }) => outcome);

    async function restart() {
      await legate.stop("SIGKILL");
      await legate.start();
    }

    test("killed during its approval and again in mid answer, it pays once and sends each word once", async () => {
      api.stalls = true;
      const waiting = await send("Refund A-1");
      assert.equal(waiting.text, "One moment. ");
      await restart();
      await legate.command("approvals", "approve", approvalOf(waiting));
      await until(waiting, ({ text }) => text.includes("Refunded"));
      api.stalls = false;
      await restart();
      await ended(waiting);

      const events = await legate.events(waiting.task.id);
      const chunks = events.flatMap(({ artifactUpdate }) => artifactUpdate?.artifact.parts ?? []);
      assert.equal(chunks.map(({ text }) => text).join(""), ANSWER);
      assert.equal(events.filter((event) => event.statusUpdate?.status.state === "TASK_STATE_AUTH_REQUIRED").length, 1);
      assert.equal(api.payments.length, 1);
      // Only the last call, which never finished, was made twice.
      assert.equal(api.requests.length, 3);
      assert.deepEqual(api.requests[1], api.requests[2]);
    });

    test("a 429 is tried again, a denial reaches the model, and the next turn has the conversation", async () => {
      api.rateLimits = 1;
      const waiting = await send("Refund A-1");
      await restart();
      await legate.command("approvals", "deny", approvalOf(waiting), "--reason", "Too old");
      assert.equal(await ended(waiting), "One moment. No refund was made.");
      assert.match(JSON.stringify(api.requests.at(-1)), /Too old/);
      assert.deepEqual([api.requests.length, api.payments], [2, []]);

      await send("Please", { contextId: waiting.task.contextId });
      assert.match(JSON.stringify(api.requests.at(-1)), /Refund A-1.*No refund was made.*Please/);
    });

    test("it survives a crash at every commit", async () => {
      const { stdout } = await promisify(execFile)(process.env.LEGATE_NODE, [
        fileURLToPath(support("crash-test")),
        file,
      ]);
      assert.ok(Number(stdout) > 10, stdout);
    });
  });
}
