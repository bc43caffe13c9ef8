// Bundles src into dist, unminified. Node takes longer to find and link hundreds of small modules than to run them.
// Chunks are split by who imports them, so each class exists once and no entry point loads what it does not use.
import { defineConfig, type Plugin } from "vite";

/** Each keeps its path, so that it lies beside the declarations that tsc writes. */
const ENTRIES = [
  // The `exports` and `bin` of package.json.
  ...[
    "agent/index",
    "server/index",
    "client/index",
    "chat/index",
    "testing/index",
    "a2a-js/index",
    "ai/index",
    "cli/main",
  ],
  // Its `imports`.
  ...["cli/serve/resolve-hook", "client/platform/node", "client/platform/web"],
  ...["store/sqlite/writer", "store/postgres/lease-thread"],
  // What tests run in a process of their own.
  ...["server/serve", "deployment/log-destination"],
];

export default defineConfig({
  logLevel: "warn",
  // These are about 200 files. They stay in `dependencies`, so that `npm audit` covers them.
  ssr: { noExternal: ["@bufbuild/protobuf", "devalue", "jose", "yaml"] },
  plugins: [notices()],
  build: {
    ssr: true,
    target: "node20.19",
    license: { fileName: "licenses.md" },
    rolldownOptions: {
      input: Object.fromEntries(ENTRIES.map((name) => [name, `src/${name}.ts`])),
      external: /^#/,
      output: {
        chunkFileNames: (chunk) => `${folderOf(chunk.facadeModuleId ?? chunk.moduleIds.at(-1))}/[name]-[hash].js`,
      },
    },
  },
});

/** A chunk goes in the folder of its source, so that a stack trace says which part failed. */
function folderOf(id = ""): string {
  return /.*\/src\/(.+)\/[^/]+\.ts$/.exec(id)?.[1] ?? "lib";
}

/** protobuf has no licence file: its notices head its sources. */
function notices(): Plugin {
  const found = new Set<string>();
  return {
    name: "notices",
    transform: (code) => void found.add(/^\/\/ Copyright.*\n(\/\/.*\n)*/.exec(code)?.[0] ?? ""),
    generateBundle() {
      this.emitFile({ type: "asset", fileName: "notices.txt", source: [...found].sort().join("\n") });
    },
  };
}
