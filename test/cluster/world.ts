import { appendFileSync, existsSync, readFileSync, watch } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "../support/loopback.js";

/** The outside world, as agent.js and the upstream write it. */
export function createWorld() {
  const folder = scratchFolder();
  const effectsOf = (name) =>
    (existsSync(join(folder, name)) && readFileSync(join(folder, name), "utf8").match(/.+/g)) || [];
  return {
    folder,
    /** The effects that a task really had, in order. */
    effectsOf,
    record: (name, effect) => appendFileSync(join(folder, name), `${effect}\n`),
    /** Resolves as soon as some task has had this effect, or else after two seconds. */
    next: (effect) =>
      new Promise((resolve) => {
        const watcher = watch(folder, (_, name) => {
          if (effectsOf(name).at(-1) === effect) watcher.close();
        });
        watcher.on("close", resolve);
        setTimeout(() => watcher.close(), 2000).unref();
      }),
  };
}
