/** Turns a thrown value into text that operators may read. Only names, messages and stacks are kept. */
import type { ErrorReport } from "../../store/task-record.js";

const LIMITS = { message: 2000, stack: 8000, causes: 5 };

/** Common forms of credentials that Legate was never given, such as an SDK's own key. Each keeps its first group. */
const CREDENTIAL_PATTERNS = [
  /(:\/\/[^\s/@:]{0,200}:)[^\s/@]{1,500}(?=@)/g,
  /(\b(?:Bearer|Basic|DPoP) )[\w.~+/=-]{16,}/g,
  /((?:key|token|secret|password|signature)["']?(?:=|: ?)["']?)[\w.~+/=%-]{12,}/gi,
  /()\beyJ[\w-]{8,}\.[\w.-]+/g,
  /()\b[sr]k[-_][\w-]{16,}/g,
];

export const hideCredentials = (text: string): string =>
  CREDENTIAL_PATTERNS.reduce((cleaned, pattern) => cleaned.replace(pattern, "$1[credential]"), text);

/** `redact` removes the credentials that are known to the caller of this function. */
export function reportError(error: unknown, redact = (text: string) => text): ErrorReport {
  const clean = (text: string, limit: number) => hideCredentials(redact(text).slice(0, 2 * limit)).slice(0, limit);
  const chain = withCauses(error);
  const stack = chain.map((each) => (each instanceof Error && each.stack) || describe(each)).join("\nCaused by: ");
  return { message: clean(describe(error), LIMITS.message), stack: clean(stack, LIMITS.stack) };
}

/** The error, followed by its causes. */
export function withCauses(error: unknown): unknown[] {
  const chain = [error];
  for (let last = error; last instanceof Error && last.cause != null && chain.length <= LIMITS.causes; ) {
    last = last.cause;
    chain.push(last);
  }
  return chain;
}

function describe(error: unknown): string {
  if (typeof error !== "object" || error === null) return String(error);
  const { name, message } = error as Partial<Error>;
  return [name, message].filter((text) => text && typeof text === "string").join(": ") || "An object with no message";
}
