/** Reads hand-written YAML files, and reports each problem with its line number. */
import { readFile } from "node:fs/promises";
import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit, type YAMLError } from "yaml";
import { ConfigError, type ConfigProblem } from "./errors.js";
import { decodeText } from "./text.js";

export interface YamlFile {
  values: object;
  /** Adds the file and line to a problem with one of the values. */
  locate(problem: ConfigProblem): ConfigProblem;
}

const NO_BREAK = "a no-break space stands where a plain space belongs";

/** Reads a mapping. Unless it is `typed`, scalars stay text, so 1.0 and a long numeric id keep their spelling. */
export async function readYaml(path: string, { typed = false } = {}): Promise<YamlFile> {
  const lineCounter = new LineCounter();
  const at = (offset: number) => `${path}:${lineCounter.linePos(offset).line}`;
  // YAML counts a lone CR as a line break. The library does not, and would take such a file for one comment.
  const source = (await readText(path)).replace(/\r\n?/g, "\n");
  const schema = typed ? {} : { schema: "failsafe", customTags: ["null" as const] };
  const document = parseDocument(source, {
    ...schema,
    merge: true,
    stringKeys: true,
    prettyErrors: false,
    lineCounter,
  });

  const invalid = (offset = 0, reason: string) =>
    new ConfigError([{ path: [], location: at(offset), message: `not valid YAML: ${reason}` }]);
  const [firstError] = [...document.errors, ...document.warnings];
  if (firstError) throw invalid(firstError.pos[0], explainYamlError(firstError, source));
  visit(document, {
    Alias(_key, alias, parents) {
      const target = alias.resolve(document);
      if (target && !parents.includes(target)) return;
      throw invalid(alias.range?.[0], `*${alias.source} names no finished anchor; quote text that starts with *`);
    },
    // Curly quotes and no-break spaces, pasted from a document or a web page, would silently become part of the value.
    Scalar(_key, { type, source = "", range }) {
      if (type !== "PLAIN") return;
      if (/^[“”„‘’].*[“”‘’]$/s.test(source)) throw invalid(range?.[0], 'write straight quotes, ", for the curly ones');
      if (/^\u00a0|\u00a0$/.test(source)) throw invalid(range?.[0], NO_BREAK);
    },
  });

  const locate = (problem: ConfigProblem) => ({
    ...problem,
    location: at(findOffset(document.contents, problem.path)),
  });
  const values = document.toJS({ maxAliasCount: 10_000 });
  if (isMap(document.contents) || values === null) return { values: values ?? {}, locate };
  throw new ConfigError([locate({ path: [], message: "must be a mapping of keys to values" })]);
}

async function readText(path: string): Promise<string> {
  try {
    return decodeText(await readFile(path));
  } catch (error) {
    throw new ConfigError([{ path: [], location: path, message: `cannot be read: ${(error as Error).message}` }]);
  }
}

function explainYamlError({ code, message, pos: [start, end] }: YAMLError, source: string): string {
  if (source.startsWith("${", start - 1)) return "inside [ ] or { }, put quotes around a variable";
  if (source.slice(start, end).includes(":\u00a0")) return NO_BREAK;
  return code === "MULTIPLE_DOCS" ? "a second document starts here; remove the ---" : message;
}

/** Returns the offset of the key or list item at `path`, or of its section if the key is missing. */
function findOffset(root: unknown, path: ConfigProblem["path"]): number {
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

/** Reads YAML and fills in `${NAME}` from `env`. */
export async function readConfigFile(path: string, env: NodeJS.ProcessEnv): Promise<YamlFile> {
  const { values: written, locate } = await readYaml(path);
  const problems: ConfigProblem[] = [];
  const values = expand(written, [], { env, problems }) as object;
  if (problems.length > 0) throw new ConfigError(problems.map(locate));
  return { values, locate };
}

interface Expansion {
  env: NodeJS.ProcessEnv;
  problems: ConfigProblem[];
}

/** Substitutes variables after parsing, so that their content is never read as YAML. Drops keys that have no value. */
function expand(value: unknown, path: ConfigProblem["path"], expansion: Expansion): unknown {
  if (typeof value === "string") return substitute(value, path, expansion);
  if (Array.isArray(value)) return value.map((item, index) => expand(item, [...path, index], expansion));
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value).filter(([, item]) => item !== null);
  return Object.fromEntries(entries.map(([key, item]) => [key, expand(item, [...path, key], expansion)]));
}

function substitute(value: string, path: ConfigProblem["path"], { env, problems }: Expansion): string {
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
