import { readdirSync, readFileSync } from "node:fs";
import { posix, sep } from "node:path";
import { describe, expect, it } from "vitest";

/** The folders of src, lowest first. A folder imports from earlier rows, and from its own row without a cycle. */
const ROWS = [
  ["protocol", "timing"],
  ["agent", "egress"],
  ["store", "keys"],
  ["client", "gate"],
  ["audit", "peers", "check", "chat"],
  ["engine"],
  ["bindings", "telemetry"],
  ["config"],
  ["deployment"],
  ["push"],
  ["gateway", "mcp", "a2a-js", "ai", "retention", "admin"],
  ["server"],
  ["testing", "cli"],
];

/** The packages that src/protocol may use. None of them does I/O. */
const PURE = /^(@bufbuild\/protobuf(\/.*)?|canonicalize|node:buffer)$/;

const IMPORT = /^(?:import|export)\s(?:[^";]*?\sfrom\s)?"([^"]+)"|\bimport\(\s*"([^"]+)"/gm;
const specifiersIn = (source) => [...source.matchAll(IMPORT)].map((match) => match[1] ?? match[2]);
const folderOf = (path) => path.split("/")[0];
const rowOf = (folder) => ROWS.findIndex((row) => row.includes(folder));

const root = new URL("../src/", import.meta.url);
const files = readdirSync(root, { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".ts"))
  .map((name) => name.replaceAll(sep, "/"))
  .map((path) => ({ path, source: readFileSync(new URL(path, root), "utf8") }));

/** Every relative import, including those of types only. */
const imports = files.flatMap(({ path, source }) =>
  specifiersIn(source)
    .filter((specifier) => specifier.startsWith("."))
    .map((specifier) => posix.join(posix.dirname(path), specifier).replace(/\.js$/, ".ts"))
    .map((target) => ({ from: path, to: target, label: `${path} imports ${target}` })),
);

const crossings = imports
  .map(({ from, to, label }) => ({ from: folderOf(from), to: folderOf(to), label }))
  .filter(({ from, to }) => from !== to);

/** Returns the labels of the edges that are part of a cycle. */
function findCycles(edges) {
  const targets = new Map();
  for (const { from, to } of edges) targets.set(from, [...(targets.get(from) ?? []), to]);
  const leadsBack = ({ from, to }) => {
    const reached = new Set([to]);
    for (const node of reached) for (const next of targets.get(node) ?? []) reached.add(next);
    return reached.has(from);
  };
  return edges.filter(leadsBack).map(({ label }) => label);
}

describe("the layers of src", () => {
  it("are read from every form of import", () => {
    const source = 'import "a";\nimport type {\n  B,\n} from "b";\nexport * from "c";\nconst d = await import("d");';
    expect(specifiersIn(source)).toEqual(["a", "b", "c", "d"]);
    expect(crossings).toContainEqual(expect.objectContaining({ from: "engine", to: "protocol" }));
  });

  it("give every folder a row", () => {
    expect(files.map(({ path }) => path).filter((path) => rowOf(folderOf(path)) < 0)).toEqual([]);
  });

  it("import nothing from a later row", () => {
    expect(crossings.filter(({ from, to }) => rowOf(to) > rowOf(from)).map(({ label }) => label)).toEqual([]);
  });

  it("have no cycle within a row", () => {
    expect(findCycles(crossings)).toEqual([]);
  });

  it("have no cycle between files, even of types only", () => {
    const sample = ["ab", "bc", "ca", "cd"].map((label) => ({ from: label[0], to: label[1], label }));
    expect(findCycles(sample)).toEqual(["ab", "bc", "ca"]);
    expect(imports).toContainEqual(expect.objectContaining({ from: "agent/skill.ts", to: "agent/caller.ts" }));
    expect(findCycles(imports)).toEqual([]);
  });

  it("are not bypassed through the package's own name", () => {
    const bypassing = files.filter(({ source }) => specifiersIn(source).some((name) => folderOf(name) === "legate"));
    expect(bypassing.map(({ path }) => path)).toEqual([]);
  });

  it("keep I/O out of the protocol", () => {
    const uses = files
      .filter(({ path }) => folderOf(path) === "protocol")
      .flatMap(({ path, source }) =>
        [
          ...specifiersIn(source).filter((name) => !name.startsWith(".") && !PURE.test(name)),
          ...(source.match(/\b(process\.\w+|console\.\w+|fetch\(|require\()/g) ?? []),
        ].map((use) => `${path} uses ${use}`),
      );
    expect(uses).toEqual([]);
  });
});
