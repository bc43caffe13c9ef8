import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { defineConfig, type TestUserConfig } from "vitest/config";

const source = (path: string) => fileURLToPath(new URL(`src/${path}/index.ts`, import.meta.url));

/** These mock a module, register something for the whole process, measure its heap, or keep state in a module. */
const NEED_OWN_PROCESS = [
  "test/gate/floods.test.ts",
  "test/gateway/callers-files.test.ts",
  "test/telemetry/export.test.ts",
  "test/engine/every-wait.test.ts",
  "examples/**/*.test.ts",
];

/** A project that extended the root would start a PostgreSQL of its own, and ignore `--maxWorkers`. */
const project = (test: TestUserConfig) => ({
  resolve: {
    alias: [
      { find: /^legate$/, replacement: source("agent") },
      { find: /^legate\/(.+)$/, replacement: source("$1") },
    ],
  },
  test: {
    unstubEnvs: true,
    // Node parses this file at every start, which can take 50 ms. Tests trust only the authorities that they create.
    env: { NODE_EXTRA_CA_CERTS: "" },
    testTimeout: 30_000,
    hookTimeout: 60_000,
    ...test,
  },
});

export default defineConfig({
  test: {
    // Loading the source takes over a second, so most files share their worker's process.
    projects: [
      project({ name: "shared", include: ["test/**/*.test.ts"], exclude: NEED_OWN_PROCESS, isolate: false }),
      project({ name: "alone", include: NEED_OWN_PROCESS }),
    ],
    globalSetup: "test/support/global-setup.ts",
    // The extra worker uses a core while another test waits for a lease, a retry or a poll.
    maxWorkers: availableParallelism() + 1,
  },
});
