// What the agents stream: a 16-byte token every 20 ms. Each token names its task, its position and the run that made
// it, so a token that is misplaced, or that comes from a run which has lost its task, makes the text wrong.
import { hash, randomInt } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

export const PACE_MS = 20;
/** Four bytes each, but not four characters, and some need escaping in JSON. */
const ENDINGS = ["abc ", 'é"\n', "😀", "語\\"];

const tokenOf = (name, run, at) => run + name.slice(-6) + String(at).padStart(4, "0") + ENDINGS[at % ENDINGS.length];

/** Like a model, it gives another text on each run, unless it is told to be `steady`. */
export async function* generate(name, { tokens, steady }) {
  const run = steady ? "00" : randomInt(36, 36 ** 2).toString(36);
  for (let at = 0; at < tokens; at++) yield await sleep(PACE_MS, tokenOf(name, run, at));
}

/** The whole text of the run that began with `start`. */
export const wholeText = ({ name, tokens }, start) =>
  Array.from({ length: tokens }, (_, at) => tokenOf(name, start.slice(0, 2), at)).join("");

/** A streaming task's result, which ties it to the text of one run. */
export const resultOf = (text) => hash("sha256", text);
