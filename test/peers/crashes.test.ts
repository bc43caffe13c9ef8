import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { skill } from "legate";
import { expect, onTestFinished, test } from "vitest";
import { asking, chainOf, dataOf, WRITES } from "../support/peers.js";

const MIDDLE = fileURLToPath(new URL("middle.js", import.meta.url));

/** Sends one request down the chain. Gives whether the middle agent reached the commit at which it was to die. */
async function play([first, middle], crash) {
  await middle.close();
  const config = { ...middle.config, logger: undefined, log: { level: "silent" } };
  const child = spawn(process.execPath, [MIDDLE, JSON.stringify({ config, ...crash })], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(child, "close");
  onTestFinished(() => void child.kill("SIGKILL"));
  const [url] = await Promise.race([once(createInterface(child.stdout), "line"), ended]);
  expect(url).toMatch(/^http/);
  middle.door.target = () => url;

  const sending = (await first.as({ user: "alice" })).send(JSON.stringify(crash));
  const died = await Promise.race([ended.then(() => true), sending.then(() => false)]);
  child.kill("SIGKILL");
  await ended;
  await middle.restart();
  middle.door.target = () => middle.url;
  expect(dataOf(await sending)).toEqual({ risk: 1 });
  return died;
}

test("kill -9 on the middle agent, before or after any commit, makes one task downstream", async () => {
  const runs = [];
  const last = skill({ description: "Acts once", effect: "write", run: (input) => runs.push(input) && { risk: 1 } });
  const [entry, cluster] = [{ effect: "write" }, { poll: 50, lease: 1000 }];
  const hosts = await chainOf([
    { skills: { main: asking({}, WRITES) }, cluster },
    { skills: { main: asking({}, WRITES) }, entry, cluster },
    { skills: { last }, entry },
  ]);
  const played = [];
  for (let died = true; died; ) {
    const crash = { commit: Math.floor(played.length / 2) + 1, when: played.length % 2 ? "after" : "before" };
    played.push(JSON.stringify(crash));
    died = await play(hosts, crash);
  }
  expect(played.length).toBeGreaterThan(8);
  expect(runs).toEqual(played);
}, 120_000);
