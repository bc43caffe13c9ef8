import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const MIB = 2 ** 20;
const TOLERANCE = { heap: 2 * MIB, resident: 16 * MIB };
const SAMPLES = 40;

/** Samples a node for `ms`, during which its process must live. */
export async function sampleMemory({ child, folder }, ms) {
  const began = Date.now();
  for (let taken = 1; taken <= SAMPLES; taken++) {
    child.kill("SIGUSR2");
    await sleep(began + (ms * taken) / SAMPLES - Date.now());
  }
  const lines = readFileSync(join(folder, "memory"), "utf8").trim().split("\n");
  return lines.map((line) => JSON.parse(line));
}

/** The first quarter of a life is its warm-up. The median of the last quarter is held against that of the second. */
export function compare(samples) {
  const [figures, faults] = [[], []];
  const mib = (bytes) => (bytes / MIB).toFixed(1);
  for (const [kind, tolerance] of Object.entries(TOLERANCE)) {
    const quarters = [0, 1, 2, 3].map((at) => {
      const part = samples.slice((samples.length * at) / 4, (samples.length * (at + 1)) / 4);
      return part.map((sample) => sample[kind]).sort((a, b) => a - b)[part.length >> 1];
    });
    const growth = quarters[3] - quarters[1];
    const verdict = `grew by ${mib(growth)} MiB, and may by ${mib(tolerance)}`;
    figures.push(`${kind} by quarter ${quarters.map(mib).join(", ")} MiB: ${verdict}`);
    if (!(growth <= tolerance)) faults.push(`${kind} memory ${verdict}`);
  }
  return { figures, faults };
}
