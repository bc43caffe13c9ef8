import { setTimeout as sleep } from "node:timers/promises";
import { httpLoad, sendRpc } from "../load/http-calls.js";
import { median } from "../load/loop.js";
import { LEGATE, onServer } from "../servers/index.js";
import { legate } from "../servers/legate.js";

const MINUTES = 10;
const SAMPLES = 12;

/** The median of a minute's samples, since the heap rises and falls between collections. */
async function residentOverAMinute(server, minute) {
  const samples = [];
  while (samples.length < SAMPLES) samples.push(await sleep((minute * 1000) / SAMPLES).then(server.resident));
  return median(samples);
}

async function endure(server, { minute }) {
  const minutes = [];
  while (minutes.length < MINUTES) {
    const load = httpLoad(64, sendRpc)(server, { seconds: minute, warmup: 0 });
    const [{ rate }, resident] = await Promise.all([load, residentOverAMinute(server, minute)]);
    minutes.push(resident);
    console.error(`endurance, minute ${minutes.length}: ${Math.round(rate)} a second, ${Math.round(resident)} MB`);
  }
  const [, second, ...later] = minutes;
  return { resident: second, growth: Math.max(...later) - second };
}

export const rounds = 1;

export const subjects = { [LEGATE]: onServer(legate(), endure) };

// Flat is taken to mean what it does for waiting tasks: within 20 MB.
export const targets = [
  { work: "Ten minutes of sends, MB more than in the second minute", figure: "growth", atMost: 20 },
];
