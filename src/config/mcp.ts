import { z } from "zod";
import { EFFECT_CLASSES } from "../agent/effect.js";
import { isLoopback } from "../egress/addresses.js";
import { webUrl } from "./identity-values.js";
import { flag, interval, type PathSchema, positive, section, size, text } from "./values.js";

const named = <Entry extends z.ZodType>(name: RegExp, expected: string, entry: Entry) =>
  z.record(z.string().regex(name), entry, { error: ({ code }) => (code === "invalid_key" ? expected : undefined) });

const toolSettings = z.preprocess(
  (value) => (typeof value === "string" ? { effect: value } : value),
  z.strictObject({ effect: z.enum(EFFECT_CLASSES), idempotent: flag.default(false), atomic: flag.default(false) }),
);

const headerValue = z.string().regex(/^[\x20-\x7e]+$/, "must be printable ASCII");

const serverKeys = (path: PathSchema) =>
  z.strictObject({
    command: text.optional(),
    args: z.array(z.string()).default([]),
    env: named(/^\w+$/, "is not a variable's name", z.string()).default({}),
    cwd: path.prefault("."),
    url: webUrl.optional(),
    bearer: headerValue.min(8, "must be 8 or more characters").optional(),
    headers: named(/^[\w-]+$/, "is not a header's name", headerValue).default({}),
    plaintext: flag.default(false),
    timeout: positive(interval).prefault("30s"),
    maxResult: positive(size).prefault("1MiB"),
    tools: named(/^\S{1,128}$/, "is not a tool's name", toolSettings),
  });

/** An MCP server, which has either a `command` or a `url`. */
export type McpServerDefinition = z.output<ReturnType<typeof serverKeys>>;

const server = (path: PathSchema) =>
  serverKeys(path).superRefine((definition, context) => {
    const [key, message] = findProblem(definition) ?? [];
    if (key) context.addIssue({ code: "custom", path: [key], message });
  });

function findProblem(definition: McpServerDefinition): [key: string, message: string] | undefined {
  const { command, args, env, url, bearer, headers, plaintext } = definition;
  const stray = (keys: object) => Object.entries(keys).find(([, value]) => Object.keys(value ?? {}).length > 0)?.[0];
  if (url === undefined) {
    if (command === undefined) return ["command", "is required, unless there is a url"];
    const key = stray({ bearer, headers });
    return key ? [key, "is for a server with a url. Give a command its secrets in env"] : undefined;
  }
  const key = stray({ command, args, env });
  if (key) return [key, "cannot be given with a url"];
  const { protocol, hostname, username, password } = new URL(url);
  if (username || password) return ["url", "must have no credentials. Use bearer or headers"];
  if (protocol === "http:" && !plaintext && !isLoopback(hostname))
    return ["url", "is plain HTTP beyond loopback. Use https, or set plaintext: true"];
  return undefined;
}

export const mcpSchema = (path: PathSchema) =>
  section({
    // No dot, because a dot separates a server's name from its tool's.
    servers: named(/^[\w-]{1,64}$/, "must be up to 64 letters, digits, '_' and '-'", server(path)).default({}),
    endpoint: flag.default(false),
    // MCP clients give up after a minute. A shorter wait ensures that the caller learns its task's id.
    wait: interval.prefault("25s"),
  });
