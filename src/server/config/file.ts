import { readFile } from "node:fs/promises";
import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";
import { ConfigError, type Problem } from "./errors.js";

/** A configuration file, read but not yet checked. */
export interface ConfigFile {
  values: object;
  /** Adds the file and line to a problem with one of the values. */
  locate(problem: Problem): Problem;
}

/** Reads YAML and fills in `${NAME}` from `env`. */
export async function readConfigFile(path: string, env: NodeJS.ProcessEnv): Promise<ConfigFile> {
  const lineCounter = new LineCounter();
  const at = (offset: number) => `${path}:${lineCounter.linePos(offset).line}`;
  // YAML counts a lone CR as a line break. The library does not, and would take such a file for one comment.
  const source = (await readText(path)).replace(/\r\n?/g, "\n");
  // Scalars stay text until their key's schema reads them, so 1.0 and a long numeric id keep their spelling.
  const options = { schema: "failsafe", merge: true, stringKeys: true, prettyErrors: false, lineCounter };
  const document = parseDocument(source, { ...options, customTags: ["null"] });

  const invalid = (offset: number, reason: string) =>
    new ConfigError([{ path: [], location: at(offset), message: `not valid YAML: ${reason}` }]);
  const [flaw] = [...document.errors, ...document.warnings];
  if (flaw) {
    const [offset] = flaw.pos;
    const unquoted = source.startsWith("${", offset - 1);
    throw invalid(offset, unquoted ? "inside [ ] or { }, put quotes around a variable" : flaw.message);
  }
  visit(document, {
    Alias(_key, alias, parents) {
      const target = alias.resolve(document);
      if (target && !parents.includes(target)) return;
      throw invalid(alias.range?.[0] ?? 0, `*${alias.source} names no finished anchor; quote text that starts with *`);
    },
  });

  const locate = (problem: Problem) => ({ ...problem, location: at(offsetOf(document.contents, problem.path)) });
  if (!isMap(document.contents) && document.toJS() !== null) {
    throw new ConfigError([locate({ path: [], message: "must be a mapping of keys to values" })]);
  }
  const problems: Problem[] = [];
  const values = expand(document.toJS() ?? {}, [], { env, problems }) as object;
  if (problems.length > 0) throw new ConfigError(problems.map(locate));
  return { values, locate };
}

async function readText(path: string): Promise<string> {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(await readFile(path));
  } catch (error) {
    throw new ConfigError([{ path: [], location: path, message: `cannot be read: ${(error as Error).message}` }]);
  }
}

/** Where the key or list item at `path` is written; for a missing key, where its section is. */
function offsetOf(root: unknown, path: Problem["path"]): number {
  let node = root;
  let offset = 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === step) : undefined;
    const found = isSeq(node) ? node.items[Number(step)] : pair?.key;
    if (!isNode(found)) break;
    offset = found.range?.[0] ?? offset;
    node = pair ? pair.value : found;
  }
  return offset;
}

interface Expansion {
  env: NodeJS.ProcessEnv;
  problems: Problem[];
}

/** Fills in variables after parsing, so that their content is never read as YAML. A key with no value is dropped. */
function expand(value: unknown, path: Problem["path"], expansion: Expansion): unknown {
  if (typeof value === "string") return substitute(value, path, expansion);
  if (Array.isArray(value)) return value.map((item, index) => expand(item, [...path, index], expansion));
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value).filter(([, item]) => item !== null);
  return Object.fromEntries(entries.map(([key, item]) => [key, expand(item, [...path, key], expansion)]));
}

function substitute(value: string, path: Problem["path"], { env, problems }: Expansion): string {
  return value.replace(/\$\$\{|\$\{(?:(\w+)(?::-([^}]*))?\})?/g, (match, name?: string, fallback?: string) => {
    if (match === "$${") return "${";
    const found = name && (fallback === undefined ? env[name] : env[name] || fallback);
    if (found !== undefined) return found;
    const message = name
      ? `the environment variable ${name} is not set`
      : `write a variable as \${NAME} or \${NAME:-default}, and a plain \${ as $\${`;
    problems.push({ path, message });
    return match;
  });
}
