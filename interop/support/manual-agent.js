import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const ROOT = join(import.meta.dirname, "../..");
const PAGE = readFileSync(join(ROOT, "docs/models.md"), "utf8");
const BLOCKS = [...PAGE.matchAll(/^```ts\n(.*?)^```/gms)].map(([, code]) => code);

/** What the manual leaves out. */
const REST = `
import { agent as define } from "legate";

const bank = {
  async refund(args: object, { idempotencyKey: key }: { idempotencyKey: string }) {
    const request = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify({ ...args, key }) };
    return (await fetch(new URL("/bank", process.env.OPENAI_BASE_URL), request)).json();
  },
};

export default define({ name: "Support", description: "Refunds orders", version: "1.0.0", skills: { support } });
`;

/** Compiles the manual's example that imports this package, strictly, and returns the agent's file. */
export function manualAgent(packageName) {
  const folder = join(ROOT, "interop/.legate", packageName.replace(/\W/g, ""));
  mkdirSync(folder, { recursive: true });
  const blocks = ["const refundInput", `from "${packageName}"`].map((text) =>
    BLOCKS.find((code) => code.includes(text)),
  );
  const source = [...blocks, REST].join("\n").replaceAll('from "legate"', 'from "../../../dist/agent/index.js"');
  writeFileSync(join(folder, "agent.ts"), source);
  const compilerOptions = { target: "es2022", lib: ["esnext"], module: "nodenext", types: ["node"], strict: true };
  const project = { compilerOptions: { ...compilerOptions, skipLibCheck: true }, files: ["agent.ts"] };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify(project));
  execFileSync(join(ROOT, "node_modules/.bin/tsc"), ["-p", folder], { stdio: ["ignore", 2, 2] });
  return join(folder, "agent.js");
}
