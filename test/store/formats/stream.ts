/** A sample with a finished stream and one that kill -9 cut off, and the events that their caller saw. */
import { writeFileSync } from "node:fs";
import { HOLDING } from "../../engine/chunks/agent.js";
import { spawnServer } from "../../support/process.js";
import { wordFor } from "../../support/push.js";
import { newSecret } from "../../support/stores.js";
import { OWNER } from "./agent.js";
import { FORMATS } from "./make.js";

const chunks = (to, ...texts) => texts.map((text) => ({ kind: "chunk", to, text }));

const SCRIPT = [
  ...chunks("plain", "One ", "\0", '"two"\n'),
  { kind: "pause" },
  ...chunks("page", "# \ud83d", "\ude00"),
  { kind: "progress" },
  ...chunks("plain", "é "),
  { kind: "step" },
  ...chunks("table", "a,b\n", "1,2\n"),
];

export async function makeStreamSample(kind, stem) {
  const { create, save, extension } = FORMATS[kind];
  const [store, secret] = [await create(), newSecret()];
  const server = await spawnServer(new URL("../../engine/chunks/agent.js", import.meta.url), { store, secret });
  const owner = await server.as(OWNER);
  async function play(script) {
    const events = [];
    for await (const event of await owner.stream(JSON.stringify(script))) {
      events.push(event);
      if (wordFor(event) === HOLDING) break;
    }
    return events;
  }
  const streams = { finished: await play(SCRIPT), cut: await play([...SCRIPT, { kind: "hold" }]) };
  await server.kill();
  await save(store, `${stem}.${extension}`);
  writeFileSync(`${stem}.json`, `${JSON.stringify({ madeAt: Date.now(), secret, streams }, null, 2)}\n`);
}
