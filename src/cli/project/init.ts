import { existsSync } from "node:fs";
import { appendFile, mkdir, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { UsageError } from "../errors.js";
import { OWN_FOLDER } from "../manifest.js";
import type { CommonFlags } from "../options.js";
import { report } from "../output/print.js";
import { quoteForShell } from "../output/text.js";
import { findDependencySpecifier } from "./dependency.js";
import { IGNORED, projectFiles } from "./template.js";

export async function init(folder: string, options: CommonFlags): Promise<void> {
  const name =
    basename(resolve(folder))
      .toLowerCase()
      .replace(/[^a-z\d]+/g, "-")
      .slice(0, 64)
      .replace(/^-|-$/g, "") || "agent";
  const inWorkspace = isInPnpmWorkspace(resolve(folder));
  const files = projectFiles({ name, legate: findDependencySpecifier(OWN_FOLDER), inWorkspace });
  const taken = Object.keys(files).filter((file) => existsSync(join(folder, file)));
  if (taken.length > 0) {
    throw new UsageError(
      `Nothing was written, since this would replace ${taken.join(", ")}. Name a new folder: legate init FOLDER`,
    );
  }
  await mkdir(folder, { recursive: true });
  for (const [file, content] of Object.entries(files)) await writeFile(join(folder, file), content, { flag: "wx" });
  // Append, because a new repository often has a .gitignore already. .legate holds secrets.
  const ignore = join(folder, ".gitignore");
  await appendFile(ignore, existsSync(ignore) ? `\n${IGNORED}` : IGNORED);

  const written = [...Object.keys(files), ".gitignore"];
  // Set by the package manager that ran this command.
  const manager = /^(pnpm|yarn)\//.exec(process.env.npm_config_user_agent ?? "")?.[1];
  const legate = `${manager ?? "npx"} legate`;
  const steps = [
    ...(resolve(folder) === process.cwd() ? [] : [`cd ${quoteForShell(folder)}`]),
    `${manager ?? "npm"} install`,
    `${manager ?? "npm"} test`,
    `${legate} serve --watch`,
    `${legate} send http://127.0.0.1:4100 "Ada"    # in a second terminal`,
  ];
  await report(
    options,
    { folder: resolve(folder), files: written },
    `Wrote ${written.join(", ")}. Next:\n`,
    ...steps.map((step) => `  ${step}`),
  );
}

/** Inside a workspace, the project must not get its own pnpm-workspace.yaml, which would detach it. */
function isInPnpmWorkspace(folder: string): boolean {
  if (existsSync(join(folder, "pnpm-workspace.yaml"))) return true;
  return dirname(folder) !== folder && isInPnpmWorkspace(dirname(folder));
}
