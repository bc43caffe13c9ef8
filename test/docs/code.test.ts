// Each file in scenes/ is a program that supplies what a page's examples leave out, and checks what they do. A line
// `// PAGE: TEXT` in it stands for the one TypeScript block of that page that holds the text. What a scene
// declares is used by those blocks, so the linter's rules about unused names are off there.
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { scratchFolder } from "../support/loopback.js";
import { blocksOf, ROOT, read, TUTORIAL } from "./pages.js";

const SCENES = join(import.meta.dirname, "scenes");
const MARKER = /^ *\/\/ (\S+\.md): (.*)$/gm;
const IMPORT = /^import .*\n/gm;
// The tutorial's blocks are whole files, which tutorial.test.ts covers.
const BLOCKS = blocksOf("ts").filter(({ page }) => page !== TUTORIAL);
const run = promisify(execFile);

const scenes = readdirSync(SCENES).map((name) => ({ name, source: read(join(SCENES, name)) }));
const programs = scenes.filter(({ source }) => source.match(MARKER));

function blockFor(page, text) {
  const found = BLOCKS.filter((block) => basename(block.page) === page && block.code.includes(text));
  if (found.length !== 1) throw new Error(`${found.length} blocks of ${page} hold: ${text}`);
  return found[0];
}

/** The examples' hosts and port become those that the scene opened on loopback. */
const onLoopback = (code) =>
  code
    .replace(/"https:\/\/(?:(\w+)\.)?example\.com/g, (_, name = "site") => `origin.${name} + "`)
    .replace(".listen(8080)", '.listen(port, "127.0.0.1")');

function compose(source) {
  const imports = new Set();
  const body = source.replace(MARKER, (_, page, text) =>
    onLoopback(blockFor(page, text).code).replace(IMPORT, (line) => imports.add(line) && ""),
  );
  return [...imports, body].join("");
}

// Inside the package, so that `legate` is the built one and every other import is found.
let folder;
let compiled;
beforeAll(async () => {
  mkdirSync(join(ROOT, ".legate"), { recursive: true });
  folder = mkdtempSync(join(ROOT, ".legate/docs-"));
  for (const { name, source } of scenes) writeFileSync(join(folder, name), compose(source));
  const compilerOptions = { target: "es2022", lib: ["esnext"], module: "nodenext", types: ["node"], strict: true };
  const project = {
    compilerOptions: { ...compilerOptions, skipLibCheck: true },
    files: scenes.map(({ name }) => name),
  };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify(project));
  compiled = await run(join(ROOT, "node_modules/.bin/tsc"), ["-p", folder]).catch((failure) => failure);
});
afterAll(() => rmSync(folder, { recursive: true }));

/** The frameworks are too large to install here, so interop/models.test.js compiles and runs these blocks. */
const IN_INTEROP = ["const refundInput", 'from "langchain"', 'from "@openai/agents"'];

test("every TypeScript block is in a scene", () => {
  const used = programs.flatMap(({ source }) => [...source.matchAll(MARKER)].map(([, ...at]) => blockFor(...at)));
  used.push(...IN_INTEROP.map((text) => blockFor("models.md", text)));
  expect(BLOCKS.filter((block) => !used.includes(block))).toEqual([]);
});

test("the blocks compile strictly against the published types", () => {
  expect([compiled.stdout, compiled.code]).toEqual(["", undefined]);
});

test.each(programs)("the blocks in $name do what the page says", async ({ name }) => {
  const program = join(folder, name.replace(/ts$/, "js"));
  const { stdout } = await run(process.execPath, [program], { cwd: scratchFolder(), timeout: 25_000 });
  expect(stdout).toMatch(/The end\n$/);
});
