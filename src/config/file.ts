import { ConfigError, type Problem } from "./errors.js";
import { readYaml, type YamlFile } from "./yaml.js";

/** Reads YAML and fills in `${NAME}` from `env`. */
export async function readConfigFile(path: string, env: NodeJS.ProcessEnv): Promise<YamlFile> {
  const { values: written, locate } = await readYaml(path);
  const problems: Problem[] = [];
  const values = expand(written, [], { env, problems }) as object;
  if (problems.length > 0) throw new ConfigError(problems.map(locate));
  return { values, locate };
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
