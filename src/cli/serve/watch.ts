/** `legate serve --watch`: runs the server as a child process, and restarts it when a source file changes. */
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { type FSWatcher, readdirSync, watch as watchPath } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { configFile } from "../config.js";
import { manifest, OWN_FOLDER } from "../manifest.js";
import { note } from "../output/print.js";
import type { ServeOptions } from "./run.js";

const MAIN = join(OWN_FOLDER, manifest.bin.legate);
/** Excludes data files: an agent that writes one would restart forever. */
const SOURCE = /(?<!\.test|\.spec)\.[cm]?[jt]sx?$/;
/** Debounces the several events of one save. */
const DEBOUNCE_MS = 100;
const MAX_FOLDERS = 2000;

export async function watch(agentFiles: readonly string[], options: ServeOptions): Promise<never> {
  const { config, listen, json, previous = [] } = options;
  const earlier = previous.map((file) => `--previous=${file}`);
  const given = [config && `--config=${config}`, listen && `--listen=${listen}`, json && "--json", "--", ...agentFiles];
  const args = [...process.execArgv, MAIN, "serve", ...earlier, ...given.filter((word) => typeof word === "string")];
  const sources = new SourceWatcher(
    (agentFiles.length > 0 ? agentFiles : ["."]).map((file) => resolve(dirname(file))),
    resolve(configFile(config, agentFiles[0]) ?? "legate.yaml"),
  );
  let child: ChildProcess | undefined;
  const stopped = new Promise<undefined>((stop) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
      process.on(signal, () => {
        child?.kill(signal);
        stop(undefined);
      });
    }
  });

  for (;;) {
    const next = Promise.race([stopped, sources.changed()]);
    child = spawn(process.execPath, args, { stdio: "inherit" });
    const exited = once(child, "exit");
    if (Array.isArray(await Promise.race([next, exited]))) note("The server has stopped. Waiting for a change.");
    const file = await next;
    if (file === undefined) process.exit((await exited)[0] ?? 0);
    note(`${relative(".", file)} changed. Starting again.`);
    child.kill("SIGTERM");
    // The old server must release the port and the store first.
    await exited;
    if ((await Promise.race([stopped, true])) === undefined) process.exit(0);
  }
}

class SourceWatcher {
  #watchers: FSWatcher[] = [];

  constructor(
    private readonly roots: readonly string[],
    private readonly config: string,
  ) {}

  /** Resolves with the next file to change. Watches folders rather than files, since editors save by renaming. */
  changed(): Promise<string> {
    for (const watcher of this.#watchers) watcher.close();
    return new Promise((changed) => {
      let timer: NodeJS.Timeout | undefined;
      this.#watchers = [...this.#folders()].map((folder) =>
        watchPath(folder, (_event, name) => {
          const file = join(folder, name ?? "");
          if (file !== this.config && !SOURCE.test(file)) return;
          clearTimeout(timer);
          timer = setTimeout(changed, DEBOUNCE_MS, file);
        }),
      );
    });
  }

  /** Lists the folders by hand, because Node's recursive watch would walk all of node_modules. */
  #folders(): Set<string> {
    const folders = new Set(this.roots);
    for (const folder of folders) {
      for (const entry of readdirSync(folder, { withFileTypes: true })) {
        const wanted = entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name);
        if (wanted && folders.size < MAX_FOLDERS) folders.add(join(folder, entry.name));
      }
    }
    return folders.add(dirname(this.config));
  }
}
