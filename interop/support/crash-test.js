// Runs `crashTest` on the agent in a file, and prints how many crashes it survived. It needs Legate's own Node.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { crashTest } from "../../dist/testing/index.js";

const { default: agent } = await import(pathToFileURL(process.argv[2]));
const takeCounts = async () => (await fetch(new URL("/counts", process.env.OPENAI_BASE_URL))).json();

const { crashes } = await crashTest(agent, async (app) => {
  await takeCounts();
  const task = await app.send("Refund A-1");
  await task.approve();
  const { requests, keys } = await takeCounts();
  assert.deepEqual([task.outcome, task.text, keys], ["completed", "One moment. Refunded 80 cents.", 1]);
  // The one call that the crash interrupted is made again.
  assert.ok(requests <= 3, `${requests} model calls`);
});
console.log(crashes.length);
