import { inspect } from "node:util";
import { EXIT } from "./exit.js";
import { escapeText, hangingIndent, paint, toSafeJson } from "./output/text.js";

/** A mistake in how a command was used. Its message says what to change. */
export class UsageError extends Error {
  override readonly name = "UsageError";
  readonly code = "USAGE";
}

/** A command line that is invalid whatever the files and servers that it names. Exits with code 2. */
export class ArgumentError extends UsageError {}

/** The reader closed standard output, as `head` does once it has enough. */
export class OutputClosed extends Error {}

export interface Invocation {
  json?: boolean | undefined;
  /** The command's long flags. */
  flags?: readonly (string | undefined)[];
}

interface ErrorFields {
  code?: unknown;
  message?: string;
  fromAgent?: boolean;
  taskId?: string;
  delivery?: string;
}

/** Library errors name library options. These replace each such phrase with the equivalent flag. */
const REWORDINGS: [RegExp, string][] = [
  [/add it to origins/, "add it with --origins"],
  [/set plaintext: true/, "give --plaintext"],
  [/set tls\.ca/, "give --ca"],
  [/set force: true/, "give --force"],
  [/set expiresIn/, "give --expires-in"],
  [/set endpoint/, "give --endpoint"],
  [/Raise max(Stream)?Bytes/, "Raise --max-bytes"],
  [/set card to/, "give --card with"],
  [/set card(Headers|Auth)/, "give --card-auth"],
  [/that cardAuth sends/, "that --card-auth sends"],
  [/with one of keys/, "with one of --keys"],
  [/add "([^"]+)" to bindings/, "give --binding $1"],
  [/add "(.\..)" to protocols|set protocols: \["(.\..)"\]/, "give --protocol $1$2"],
  [/add "(.\..)" to protocols|set protocols: \["(.\..)"\]/, "give --protocols $1$2"],
];

/** Rewords a message to name flags, using only those in `flags` if that is given. */
export const rewordForFlags = (message: string, flags?: readonly (string | undefined)[]): string =>
  REWORDINGS.filter(([, words]) => !flags || flags.includes(/--[\w-]+/.exec(words)?.[0])).reduce(
    (text, [phrase, words]) => text.replace(phrase, words),
    message,
  );

function adviceFor({ code, taskId, fromAgent }: ErrorFields): string | undefined {
  if (code === "UNAUTHENTICATED")
    return "Give --token, or set LEGATE_TOKEN. For a development server, run this in the folder of legate serve.";
  return taskId && !fromAgent ? `The task ${taskId} may still be running. See legate watch.` : undefined;
}

/**
 * Prints a failure on standard error and returns the exit code. An error with a `code` is expected, so only its message
 * is printed. Any other error is a bug, and is printed with its stack.
 */
export function reportFailure(error: unknown, { json, flags }: Invocation = {}): number {
  if (error instanceof OutputClosed) return Number(process.exitCode ?? EXIT.ok);
  const failure: ErrorFields = Object(error);
  const { code, taskId, delivery } = failure;
  const known = typeof code === "string" && !code.startsWith("ERR_INVALID_ARG") && failure.message;
  const message = known ? rewordForFlags(known, flags) : inspect(error);
  const text = [failure.fromAgent ? `${message} (${code})` : message, adviceFor(failure)].filter(Boolean).join("\n");
  const printed = json
    ? toSafeJson({ error: { code: known ? code : "BUG", message, taskId, delivery } })
    : `${paint("red", "error:", process.stderr)} ${hangingIndent(escapeText(text), 7)}`;
  process.stderr.write(`${printed}\n`);
  if (error instanceof ArgumentError) return EXIT.usage;
  return code === "UNAUTHENTICATED" || code === "PERMISSION_DENIED" ? EXIT.refused : EXIT.failed;
}
