/** A sample with a task in each kind of wait, and each of them after an effect. */
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { skill } from "legate";
import { expect, vi } from "vitest";
import { z } from "zod";
import { mockPeer, Score, taskIn } from "../../support/peers.js";
import { agentOf, host } from "../../support/server.js";
import { newSecret } from "../../support/stores.js";
import { OWNER } from "./agent.js";
import { FORMATS } from "./make.js";

const WAITS = {
  question: (task) => task.ask("size", "Which size?", { schema: z.object({ size: z.int() }) }),
  approval: (task, ran) => task.effect("pay", { args: { review: true }, run: () => ran.push("pay") && { paid: true } }),
  sleep: (task) => task.sleep("nap", 3_600_000).then(() => ({ slept: true })),
  async callback(task) {
    const hook = task.callback("hook");
    await task.artifact("url", new URL(hook.url).pathname);
    return hook.wait();
  },
  delegation: (task) => task.delegate("score", { peer: "peer", input: "Score it", output: Score }),
  canceled: (task) => task.ask("never", "Anything?"),
};

const rules = [{ name: "review", when: 'action == "legate.effect" && has(args.review)', verdict: "review" }];

/** `ran` gets the name of each effect and compensation that really runs. */
export function hostWaiting({ ran, peer, ...options }) {
  const wait = skill({
    description: "Reserves, then waits",
    effect: "write",
    resumable: true,
    peers: ["peer"],
    async run(kind, task) {
      await task.progress("Reserving");
      await task.effect("reserve", {
        args: { kind },
        run: () => ran.push("reserve"),
        compensate: () => ran.push("release"),
      });
      return WAITS[kind](task, ran);
    },
  });
  const input = z.object({ reference: z.string().default(randomUUID) });
  const wipe = skill({ description: "Waits to start", effect: "destructive", input, run: (checked) => checked });
  return host(agentOf({ wait, wipe }), {
    peers: { peer: peer.entry },
    policy: { rules },
    registry: { operators: ["acme"] },
    ...options,
  });
}

export async function makeWaitingSample(kind, stem) {
  const { create, save, extension } = FORMATS[kind];
  const [store, secret] = [await create(), newSecret()];
  const peer = await mockPeer(({ body }) => (body ? { task: taskIn("WORKING") } : taskIn("WORKING")));
  const server = await hostWaiting({ ran: [], peer, store, secret });
  const [owner, operator] = [await server.as(OWNER), await server.as({ agent: "ops", scopes: ["legate.admin"] })];
  const tasks = { wipe: (await owner.send({ skill: "wipe", data: {} })).id };
  for (const text of Object.keys(WAITS)) tasks[text] = (await owner.start({ skill: "wait", text })).id;
  const waitsOf = async (id) => (await operator.call("GET", `/_legate/tasks/${id}`)).task.waits;
  for (const id of Object.values(tasks))
    await vi.waitFor(async () => expect(await waitsOf(id)).toHaveLength(1), 15_000);
  await server.close();
  await save(store, `${stem}.${extension}`);
  writeFileSync(`${stem}.json`, `${JSON.stringify({ madeAt: Date.now(), secret, tasks }, null, 2)}\n`);
}
