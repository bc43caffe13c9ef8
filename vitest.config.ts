import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const source = (path: string) => fileURLToPath(new URL(`src/${path}/index.ts`, import.meta.url));

/** These mock a module, register something for the whole process, measure its heap, or keep state in a module. */
const NEED_OWN_PROCESS = [
  "test/gate/floods.test.ts",
  "test/gateway/callers-files.test.ts",
  "test/telemetry/export.test.ts",
  "test/engine/every-wait.test.ts",
  "examples/**/*.test.ts",
];

export default defineConfig({
  resolve: {
    alias: [
      { find: /^legate$/, replacement: source("agent") },
      { find: /^legate\/(.+)$/, replacement: source("$1") },
    ],
  },
  test: {
    // Loading the source takes over a second, so most files share their worker's process.
    projects: [
      {
        extends: true,
        test: { name: "shared", include: ["test/**/*.test.ts"], exclude: NEED_OWN_PROCESS, isolate: false },
      },
      { extends: true, test: { name: "alone", include: NEED_OWN_PROCESS } },
    ],
    unstubEnvs: true,
    globalSetup: "test/support/global-setup.ts",
    // Most tests wait for sockets and processes, so a worker for each core does not crowd the machine.
    maxWorkers: "100%",
    testTimeout: 30_000,
    hookTimeout: 60_000,
  },
});
