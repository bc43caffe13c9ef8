import { inspect } from "node:util";
import { EXIT } from "./exit.js";
import { hanging, harmless, paint, visibleJson } from "./output/text.js";

/** A mistake in how a command was used. Its message says what to change. */
export class UsageError extends Error {
  override readonly name = "UsageError";
  readonly code = "USAGE";
}

/** A command line that is wrong in itself, whatever the files and servers that it names. */
export class ArgumentError extends UsageError {}

/** The reader of standard output has gone, as `head` does once it has enough. */
export class OutputClosed extends Error {}

interface Failure {
  code?: unknown;
  message?: string;
  fromAgent?: boolean;
  taskId?: string;
  delivery?: string;
}

/** The client's messages name its options, which have other names here. */
const FLAGS = {
  "add it to origins": "add it with --origins",
  "set plaintext: true": "give --plaintext",
  "set tls.ca": "give --ca",
  'add "0.3" to protocols': "give --protocol 0.3",
};

export const withFlags = (message: string): string =>
  Object.entries(FLAGS).reduce((text, [option, flag]) => text.replace(option, flag), message);

function adviceFor({ code, taskId, fromAgent }: Failure): string | undefined {
  if (code === "UNAUTHENTICATED")
    return "Give --token, or set LEGATE_TOKEN. For a development server, run this in the folder of legate serve.";
  return taskId && !fromAgent ? `The task ${taskId} may still be running. See legate watch.` : undefined;
}

/**
 * Prints a failure on standard error, and gives its exit code. Legate's errors and the system's have a code, and their
 * message is enough. Anything else is a bug, and keeps its stack.
 */
export function reportFailure(error: unknown, { json }: { json?: boolean | undefined } = {}): number {
  if (error instanceof OutputClosed) return Number(process.exitCode ?? EXIT.ok);
  const failure: Failure = Object(error);
  const { code, taskId, delivery } = failure;
  const known = typeof code === "string" && !code.startsWith("ERR_INVALID_ARG") && failure.message;
  const message = known ? withFlags(known) : inspect(error);
  const text = [failure.fromAgent ? `${message} (${code})` : message, adviceFor(failure)].filter(Boolean).join("\n");
  const printed = json
    ? visibleJson({ error: { code: known ? code : "BUG", message, taskId, delivery } })
    : `${paint("red", "error:", process.stderr)} ${hanging(harmless(text), 7)}`;
  process.stderr.write(`${printed}\n`);
  if (error instanceof ArgumentError) return EXIT.usage;
  return code === "UNAUTHENTICATED" || code === "PERMISSION_DENIED" ? EXIT.refused : EXIT.failed;
}
