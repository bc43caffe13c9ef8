// Installs Legate into a new project as a user would, and runs every example there. It needs the registry.
// From the packed file, or with --git from the last commit's git URL.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { EXAMPLES } from "./examples.js";

const ROOT = join(import.meta.dirname, "../..");
const { git } = parseArgs({ options: { git: { type: "boolean" } } }).values;

const folder = mkdtempSync(join(tmpdir(), "legate-install-"));
const project = join(folder, "project");
const npm = (cwd, ...args) => execFileSync("npm", args, { cwd, stdio: "inherit" });

function packed() {
  npm(ROOT, "pack", "--silent", "--pack-destination", folder);
  return join(folder, readdirSync(folder)[0]);
}

/** What an example's README says to install. npm hoists Legate's own dependencies, which would hide one that it forgot. */
function packagesOf(example) {
  const read = (file) => readFileSync(join(ROOT, "examples", example, file), "utf8");
  const listed = /^npm install (.+)$/m.exec(read("README.md"))?.[1].split(" ") ?? [];
  const names = ["legate", ...listed.map((entry) => entry.replace(/(?!^)@.*/, ""))];
  for (const file of readdirSync(join(ROOT, "examples", example), { recursive: true })) {
    if (!/(?<!\.test)\.[jt]s$/.test(file)) continue;
    for (const [, name] of read(file).matchAll(/from "(?!\.|node:)((?:@[^/]+\/)?[^/"]+)/g))
      if (!names.includes(name))
        throw new Error(`${example}/${file} imports ${name}, which its README does not install`);
  }
  return listed;
}

const examples = readdirSync(join(ROOT, "examples")).filter((name) => !name.includes("."));
const packages = new Set(examples.flatMap(packagesOf));
const legate = git ? `git+${pathToFileURL(ROOT)}` : packed();

console.log(`Installing ${legate} in ${project}, which is kept if anything fails`);
mkdirSync(project);
const manifest = { private: true, type: "module", allowScripts: { "better-sqlite3": true } };
writeFileSync(join(project, "package.json"), JSON.stringify(manifest));
npm(project, "install", "--no-audit", "--no-fund", legate, ...packages);
cpSync(join(ROOT, "examples"), join(project, "examples"), { recursive: true });

process.chdir(project);
for (const example of examples) {
  if (!EXAMPLES[example]) throw new Error(`Add the commands of ${example} to scripts/check-install/examples.js`);
  await EXAMPLES[example]();
  console.log(`ok  ${example}`);
}
process.chdir(ROOT);
rmSync(folder, { recursive: true });
