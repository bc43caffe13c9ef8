import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { table } from "./report.js";

const TOP = 25;

/** For each CPU profile in a folder, one a thread, the functions with the most time of their own. */
export function describeProfiles(directory) {
  return readdirSync(directory)
    .map((name) => join(directory, name))
    .map((path) => `${path}\n${table(hottest(JSON.parse(readFileSync(path, "utf8"))))}\n`)
    .join("\n");
}

function hottest({ nodes, samples }) {
  const names = new Map(nodes.map(({ id, callFrame }) => [id, nameOf(callFrame)]));
  const counts = new Map();
  for (const id of samples) counts.set(names.get(id), (counts.get(names.get(id)) ?? 0) + 1);
  return [...counts]
    .sort(([, a], [, b]) => b - a)
    .slice(0, TOP)
    .map(([name, count]) => ({ Self: `${((100 * count) / samples.length).toFixed(1)}%`, Function: name }));
}

function nameOf({ functionName, url, lineNumber }) {
  const file = url.replace(/.*\/node_modules\/|.*\/(?=dist\/)/, "");
  return `${functionName || "(anonymous)"} ${file && `${file}:${lineNumber + 1}`}`;
}
