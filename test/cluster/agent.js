// Mixed work. A message's text is its task's name. The outside world is a folder with a file for each task, in which
// each effect leaves its own name as one line.
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { agent, EffectRefused, skill } from "legate";
import { z } from "zod";
import { generate, resultOf } from "./model.js";

const { WORLD, PEER, AGENT_VERSION = "1.0.0" } = process.env;
const LANDS_WITHIN_MS = 250;

/** Takes time on both sides of the act, so that a fault can come before it, or between it and its answer. */
async function act([name, effect]) {
  const began = Date.now();
  await sleep(30);
  // A skill that runs at most once ends as `unknown` whatever it throws, so it is never refused.
  if (effect !== "once" && Date.now() - began > LANDS_WITHIN_MS) throw new EffectRefused("Too late");
  appendFileSync(join(WORLD, name), `${effect}\n`);
  return sleep(100, true);
}

function reconcile([name, effect]) {
  const file = join(WORLD, name);
  return (existsSync(file) && readFileSync(file, "utf8").includes(`${effect}\n`)) || null;
}

const read = (description, run, more) => skill({ description, effect: "read", run, ...more });

/** A resumable skill whose result is its task's name. */
function resumable(description, work, more) {
  const run = (name, task) => work(name, task).then(() => name);
  return skill({ description, effect: "write", resumable: true, run, ...more });
}

/** A skill that streams the text which its message's metadata asks for. `stream` resolves to the whole text. */
const streaming = (description, stream) =>
  read(description, async (name, task) => resultOf(await stream(task, () => generate(name, task.message.metadata))));

/**
 * The code that deploys change. Each minor version renames a step, and adds or removes one on each side of the effect,
 * which is safe. Patch 1 renames the effect, which is not.
 */
const order = (version) =>
  resumable("Charge, then ask", async (name, task) => {
    const [, minor, patch] = version.split(".").map(Number);
    await task.step(`quote ${minor}`, () => minor);
    if (minor % 2) await task.step("check stock", () => true);
    const effect = patch ? "bill" : "charge";
    await task.effect(effect, { args: [name, effect], run: act, reconcile, settleAfter: LANDS_WITHIN_MS * 2 });
    if (!(minor % 2)) await task.step("write receipt", () => true);
    await task.ask("address", "Where to?");
    await task.artifact("version", version);
  });

const relay = resumable(
  "Have a peer act",
  (name, task) => task.delegate("once", { peer: "peer", skill: "once", input: name, output: z.string() }),
  { peers: ["peer"] },
);

const skills = {
  echo: read("Answer at once", (name) => name),
  write: streaming("Stream from a function", (task, tokens) => task.stream("text", tokens)),
  emit: streaming("Stream with emit", (task, tokens) =>
    task.stream("text", async ({ emit }) => {
      let text = "";
      for await (const token of tokens()) {
        await emit(token);
        text += token;
      }
      return text;
    }),
  ),
  pipe: streaming("Stream an iterable", (task, tokens) => task.stream("text", tokens())),
  ask: read("Sleep, then ask", async (_, task) => {
    await task.sleep("nap", 50);
    return task.ask("name", "Who?");
  }),
  file: read(
    "Give a file that is too large for a part",
    (name, task) => task.artifact("file", Buffer.alloc(2 ** 20 + 1, name)).then(() => name),
    { outputModes: ["*/*"] },
  ),
  pay: resumable("Think and pay, twice, and look up a lost answer", async (name, task) => {
    for (const effect of ["first", "second"]) {
      for (let step = 0; step < 2; step++) await task.step(`${effect} ${step}`, () => sleep(30));
      await task.effect(effect, { args: [name, effect], run: act, reconcile, settleAfter: LANDS_WITHIN_MS * 2 });
    }
  }),
  post: resumable("Act, with no way to look up a lost answer", (name, task) =>
    task.effect("post", { args: [name, "post"], run: act }),
  ),
  erase: resumable(
    "Act once that is approved",
    (name, task) => task.effect("erase", { args: [name, "erase"], run: act, reconcile }),
    { effect: "destructive" },
  ),
  once: skill({
    description: "Act, with no way to resume",
    effect: "write",
    run: (name) => act([name, "once"]).then(() => name),
  }),
  ...(PEER && { relay }),
};

export const agentAt = (version) =>
  agent({
    name: "Chaos",
    description: "Streams, pays, asks and sleeps",
    version,
    defaultSkill: "echo",
    skills: { ...skills, order: order(version) },
  });

export default agentAt(AGENT_VERSION);
