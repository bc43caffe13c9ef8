/** Lists every configuration key with its default, from the schema that validates legate.yaml. */
import { z } from "zod";
import { configSchema } from "../../src/config/index.js";
import { pathIn } from "../../src/config/values.js";

type Schema = z.core.JSONSchema.BaseSchema;

/** The guide that explains each top-level key. A key that is missing here fails the generation. */
const TOPICS = [
  ["Listeners", "deployment.md", "listen grpc publicUrl publicGrpc tls trustedProxies cors environment cluster"],
  ["Protocol", "reference/protocol.md", "protocols card streams"],
  ["Limits", "reference/limits.md", "limits deadlines"],
  ["Store", "stores.md", "store secret"],
  ["Retention", "retention.md", "retention"],
  ["Authentication", "authentication.md", "auth"],
  ["Policy and quotas", "policy.md", "policy quotas"],
  ["Approvals and credentials", "approvals.md", "approvals oauth"],
  ["Outbound connections", "security.md", "egress"],
  ["Peers", "peers.md", "peers registry"],
  ["Delegation", "delegation.md", "delegation"],
  ["Gateway", "gateway.md", "gateway"],
  ["MCP", "mcp.md", "mcp"],
  ["Files", "files.md", "files"],
  ["Webhooks", "webhooks.md", "push"],
  ["Console", "console.md", "console"],
  ["Audit", "audit.md", "audit"],
  ["Telemetry", "telemetry.md", "telemetry log logger"],
].map(([title, guide, keys]) => ({ title, guide, keys: keys.split(" ") }));

/** zod leaves out the default of a value that it transforms, such as a flag, so this reads defaults directly. */
function loadSchema(): Schema {
  return z.toJSONSchema(configSchema(pathIn(".")), {
    io: "input",
    unrepresentable: "any",
    override({ zodSchema, jsonSchema }) {
      const definition = zodSchema._zod.def;
      if (definition.type === "default") jsonSchema.default = definition.defaultValue;
    },
  });
}

const listVariants = (schema: Schema): Schema[] => (schema.anyOf ?? schema.oneOf)?.flatMap(listVariants) ?? [schema];

const listProperties = (schema: Schema): [string, Schema][] =>
  Object.entries(Object.assign({}, ...listVariants(schema).map(({ properties }) => properties)));

/** The key's name, followed by its allowed values and its default where it has them. */
function formatKey([name, schema]: [string, Schema]): string {
  const choices = listVariants(schema).flatMap((variant) => variant.enum ?? []);
  const defaults = [schema.default ?? []].flat().filter((value) => typeof value !== "object" && value !== "");
  const values = choices.map((choice) => (defaults.includes(choice) ? `**${choice}**` : choice));
  if (values.length > 0) return `\`${name}\` (${values.join(", ")})`;
  return defaults.length > 0 ? `\`${name}\` (**${defaults.join(", ")}**)` : `\`${name}\``;
}

/** Returns a line for each object at or below `path`. `seen` maps a list of keys to the first path that had it. */
function listObjects(path: string, schema: Schema, seen: Map<string, string>): string[] {
  const properties = listProperties(schema);
  const entries = listVariants(schema).flatMap(({ items, additionalProperties }) => [
    ...(typeof items === "object" ? listObjects(`${path}[]`, items, seen) : []),
    ...(typeof additionalProperties === "object" ? listObjects(`${path}.*`, additionalProperties, seen) : []),
  ]);
  if (properties.length === 0) return entries;
  const keys = properties.map(formatKey).join(", ");
  if (seen.has(keys) && properties.length > 2) return [`- \`${path}\`: like \`${seen.get(keys)}\``];
  seen.set(keys, path);
  return [
    `- \`${path}\`: ${keys}`,
    ...properties.flatMap(([name, child]) => listObjects(`${path}.${name}`, child, seen)),
  ];
}

export function renderConfiguration(): string {
  const properties = listProperties(loadSchema());
  const unlisted = properties.map(([name]) => name).filter((name) => !TOPICS.some(({ keys }) => keys.includes(name)));
  if (unlisted.length > 0) throw new Error(`Add ${unlisted.join(", ")} to TOPICS in scripts/docs/configuration.ts`);
  const seen = new Map<string, string>();
  return TOPICS.map(({ title, guide, keys }) => {
    const lines = properties
      .filter(([name]) => keys.includes(name))
      .flatMap(([name, schema]) => {
        const objects = listObjects(name, schema, seen);
        const isScalar = listVariants(schema).some(({ type }) => type !== "object");
        if (!isScalar) return objects;
        // A key such as `store` takes either a single value or an object, and gets one line for both.
        const [own, ...nested] = objects;
        const alternative = own?.replace(`- \`${name}\`:`, ", or an object with") ?? "";
        return [`- ${formatKey([name, schema])}${alternative}`, ...nested];
      });
    return `### [${title}](../${guide})\n\n${lines.join("\n")}`;
  }).join("\n\n");
}
