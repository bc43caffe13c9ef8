// For main.js. The suite's own configuration has projects, which would run every test in place of long.ts.
import { defineConfig } from "vitest/config";
import suite from "../../vitest.config.js";

export default defineConfig({
  resolve: suite.resolve,
  test: { include: ["test/cluster/long.ts"], disableConsoleIntercept: true, hookTimeout: 60_000 },
});
