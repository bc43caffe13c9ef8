// Installs Legate as a user would, each time in a new folder, and runs the named checks there. It needs the registry.
//   tutorial, examples  the default checks
//   next                a Next.js app, which also needs Chromium
//   --git               installs the last commit from its git URL, in place of the packed file
//   --reuse-addon       runs no install script, and copies SQLite's addon from this repository to save compiling it
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { EXAMPLES } from "./examples.js";
import { checkNext, NEXT_PACKAGES } from "./next.js";
import { ROOT } from "./pages.js";
import { followTutorial } from "./tutorial.js";

const ADDON = "node_modules/better-sqlite3/build/Release/better_sqlite3.node";

const CHECKS = {
  tutorial: () => followTutorial({ afterInstall }),

  async examples() {
    const examples = readdirSync(join(ROOT, "examples")).filter((name) => !name.includes("."));
    install(new Set(examples.flatMap(packagesOf)));
    cpSync(join(ROOT, "examples"), "examples", { recursive: true });
    for (const example of examples) {
      if (!EXAMPLES[example]) throw new Error(`Add the commands of ${example} to scripts/check-install/examples.js`);
      await EXAMPLES[example]();
      console.log(`ok  examples/${example}`);
    }
  },

  next() {
    install(NEXT_PACKAGES.split(" "));
    return checkNext();
  },
};

const { values: flags, positionals } = parseArgs({
  options: { git: { type: "boolean" }, "reuse-addon": { type: "boolean" } },
  allowPositionals: true,
});
const names = positionals.length > 0 ? positionals : ["tutorial", "examples"];
const unknown = names.find((name) => !Object.hasOwn(CHECKS, name));
if (unknown) throw new Error(`There is no check ${unknown}. Choose from ${Object.keys(CHECKS).join(", ")}`);

const folder = mkdtempSync(join(tmpdir(), "legate-install-"));
const npm = (cwd, ...args) => execFileSync("npm", args, { cwd, stdio: "inherit" });

function packed() {
  npm(ROOT, "pack", "--silent", "--pack-destination", folder);
  return join(folder, readdirSync(folder)[0]);
}

function install(packages) {
  const manifest = { private: true, type: "module", allowScripts: { "better-sqlite3": true } };
  writeFileSync("package.json", JSON.stringify(manifest));
  npm(".", "install", "--no-audit", "--no-fund", legate, ...packages);
  afterInstall();
}

function afterInstall() {
  if (flags["reuse-addon"]) cpSync(join(ROOT, ADDON), ADDON);
}

/** What an example's README says to install. npm hoists Legate's own dependencies, which would hide one that it forgot. */
function packagesOf(example) {
  const read = (file) => readFileSync(join(ROOT, "examples", example, file), "utf8");
  const listed = /^npm install (.+)$/m.exec(read("README.md"))?.[1].split(" ") ?? [];
  const names = ["legate", ...listed.map((entry) => entry.replace(/(?!^)@.*/, ""))];
  for (const file of readdirSync(join(ROOT, "examples", example), { recursive: true })) {
    if (!/(?<!\.test)\.[jt]sx?$/.test(file)) continue;
    for (const [, name] of read(file).matchAll(/from "(?!\.|node:)((?:@[^/]+\/)?[^/"]+)/g))
      if (!names.includes(name))
        throw new Error(`${example}/${file} imports ${name}, which its README does not install`);
  }
  return listed;
}

const legate = flags.git ? `git+${pathToFileURL(ROOT)}` : packed();
// The tutorial's first command reads LEGATE.
Object.assign(process.env, { LEGATE: legate, no_proxy: "127.0.0.1" });
if (flags["reuse-addon"]) process.env.npm_config_ignore_scripts = "true";

console.log(`Installing ${legate} in ${folder}, which is kept if anything fails`);
for (const name of names) {
  mkdirSync(join(folder, name));
  process.chdir(join(folder, name));
  await CHECKS[name]();
  console.log(`ok  ${name}`);
}
process.chdir(ROOT);
rmSync(folder, { recursive: true });
