import { inspect } from "node:util";

/** A mistake in how a command was used. Its message says what to change. */
export class UsageError extends Error {
  override readonly name = "UsageError";
  readonly code = "USAGE";
}

/**
 * What to print for a command's failure. Legate's errors and the system's have a code, and their message is enough.
 * Anything else is a bug, and keeps its stack.
 */
export function explain(error: unknown): string {
  const { code, message } = Object(error) as { code?: unknown; message?: string };
  if (typeof code !== "string" || code.startsWith("ERR_INVALID_ARG") || !message) return inspect(error);
  return `error: ${message.replaceAll("\n", "\n       ")}`;
}
