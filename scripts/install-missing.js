// Installs what the lockfile names and node_modules lacks, so that `npm start` and `npm test` work on a fresh clone.
// It runs before any dependency exists, and leaves a complete installation alone.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

function npm(command) {
  console.error(`> npm ${command}`);
  // Where better-sqlite3 has no prebuilt binary it is compiled, and JOBS lets that use every core.
  const env = { JOBS: "max", ...process.env };
  const { status } = spawnSync(`npm ${command}`, { shell: true, env, stdio: ["inherit", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

function isInstalled([folder, { version, optional }]) {
  if (folder === "" || optional) return true;
  const manifest = `${folder}/package.json`;
  return existsSync(manifest) && readJson(manifest).version === version;
}

/** False when install scripts were skipped, or the addon was built for another version of Node. */
function sqliteLoads() {
  return spawnSync(process.execPath, ["-e", 'require("better-sqlite3")(":memory:")']).status === 0;
}

if (!existsSync("node_modules")) npm("ci --include=dev");
else if (!Object.entries(readJson("package-lock.json").packages).every(isInstalled)) npm("install --include=dev");

if (!sqliteLoads()) npm("rebuild better-sqlite3 --ignore-scripts=false");
