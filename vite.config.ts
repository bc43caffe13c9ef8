// Bundles src into dist, unminified. Node takes longer to find and link hundreds of small modules than to run them.
// Chunks are split by who imports them, so each class exists once and a program loads little that it does not use.
import { defineConfig, type Plugin, type Rolldown } from "vite";
import manifest from "./package.json" with { type: "json" };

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

/**
 * Packages that are slow to import, because they have many files or because Node scans a large CommonJS file for its
 * exports. What they depend on is bundled with them. They stay in `dependencies`, so that `npm audit` covers them.
 */
const BUNDLED = ["@bufbuild/protobuf", "devalue", "find-my-way", "ipaddr.js", "jose", "yaml"];
const dependencies = { ...manifest.dependencies, ...manifest.peerDependencies };

/** Programs that must not load all that `legate serve` does. Those in one pattern need about the same code. */
const PROGRAMS = {
  agent: /\/src\/agent\/index/,
  ai: /\/src\/ai\/index/,
  client: /\/src\/client\/(index|platform\/)/,
  server: /\/src\/server\/index/,
  thread: /\/src\/store\/(sqlite\/writer|postgres\/lease-thread)/,
  help: /\/src\/cli\/main/,
  project: /\/src\/(cli\/project\/|config\/yaml)/,
  call: /\/src\/cli\/(call|check)\//,
  operate: /\/src\/cli\/(policy|migrate-store|retention|token|push\/dead-letters|operate\/(?!tasks-check))/,
};
const BROWSER = /\/src\/(client\/index|client\/platform\/web|chat\/index)/;

export default defineConfig({
  logLevel: "warn",
  ssr: { noExternal: true, external: Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)) },
  plugins: [notices()],
  build: {
    ssr: true,
    target: "node20.19",
    license: { fileName: "licenses.md" },
    rolldownOptions: {
      input: Object.fromEntries(ENTRIES.map((name) => [name, `src/${name}.ts`])),
      external: /^#/,
      preserveEntrySignatures: "allow-extension",
      output: {
        // V8 keeps every source in memory, at two bytes a character if any is outside Latin-1.
        charset: "ascii",
        comments: { jsdoc: false },
        codeSplitting: { groups: [{ name: serverChunk, debugName: "server", includeDependenciesRecursively: false }] },
        chunkFileNames: (chunk) => `${folderOf(chunk)}[name]-[hash].js`,
      },
    },
  },
});

/**
 * Names the chunk of a module that `legate serve` starts with, after the programs that share it. By default every
 * `import()` splits the code that it shares, which leaves over a hundred chunks.
 */
function serverChunk(id: string, graph: Rolldown.ChunkingContext): string | undefined {
  const users = importersOf(id, graph, { lazy: false });
  if (!users.some((user) => user.endsWith("/src/cli/serve/run.ts"))) return undefined;
  const programs = Object.entries(PROGRAMS).filter(([, pattern]) => users.some((user) => pattern.test(user)));
  // A browser's bundler follows `import()` too, and must find nothing from Node.
  const inBrowser = importersOf(id, graph, { lazy: true }).some((user) => BROWSER.test(user));
  return `shared/${["serve", ...programs.map(([name]) => name), ...(inBrowser ? ["browser"] : [])].join("-")}`;
}

/** The module and all that import it, directly or not. With `lazy`, an `import()` counts too. */
function importersOf(id: string, graph: Rolldown.ChunkingContext, { lazy }: { lazy: boolean }): string[] {
  const found = new Set([id]);
  for (const each of found) {
    const { importers = [], dynamicImporters = [] } = graph.getModuleInfo(each) ?? {};
    for (const importer of lazy ? [...importers, ...dynamicImporters] : importers) found.add(importer);
  }
  return [...found];
}

/** A chunk that is not shared with the server goes in the folder of its source, so that a stack trace says which part failed. */
function folderOf({ name, facadeModuleId, moduleIds }: Rolldown.PreRenderedChunk): string {
  if (name.startsWith("shared/")) return "";
  return /.*\/src\/(.+\/)[^/]+\.ts$/.exec(facadeModuleId ?? moduleIds.at(-1) ?? "")?.[1] ?? "lib/";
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
