import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Extractor, ExtractorConfig } from "@microsoft/api-extractor";
import { expect, test } from "vitest";
import { ROOT, read } from "./docs/pages.js";

const FOLDER = join(ROOT, ".legate/api");

/** One module that has each entry point as a namespace, so that a type which they share is reported once. */
function writeEntry() {
  const entries = Object.entries(JSON.parse(read("package.json")).exports).filter(([, file]) => file.endsWith(".js"));
  const lines = entries.map(
    ([path, file]) => `export * as ${join("legate", path).replace(/\W/g, "_")} from "${join("../..", file)}";`,
  );
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(join(FOLDER, "index.d.ts"), lines.join("\n"));
  return join(FOLDER, "index.d.ts");
}

test("the published types are those in api.txt, which `vitest --update` rewrites", { timeout: 120_000 }, async () => {
  const entry = writeEntry();
  const compilerOptions = { module: "nodenext", types: ["node"], strict: true, skipLibCheck: true };
  const config = ExtractorConfig.prepare({
    packageJsonFullPath: join(ROOT, "package.json"),
    configObject: {
      projectFolder: ROOT,
      mainEntryPointFilePath: entry,
      newlineKind: "lf",
      compiler: { overrideTsconfig: { compilerOptions, files: [entry] } },
      apiReport: {
        enabled: true,
        includeForgottenExports: true,
        reportFileName: "legate",
        reportFolder: FOLDER,
        reportTempFolder: FOLDER,
      },
    },
  });
  const errors = [];
  Extractor.invoke(config, {
    localBuild: true,
    messageCallback(message) {
      if (message.logLevel === "error") errors.push(message.text);
      message.handled = true;
    },
  });
  expect(errors).toEqual([]);

  const [, declarations] = /```ts\n\n(.*)\n```/s.exec(read(join(FOLDER, "legate.api.md")));
  await expect(declarations.replace(/^ *\/\/.*\n/gm, "")).toMatchFileSnapshot(join(ROOT, "api.txt"));
});
