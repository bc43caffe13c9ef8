import type { ToolTerms } from "../engine/ports.js";

/** An MCP server as the operator describes it: one with a `command`, or one with a `url`. */
export interface ServerDefinition {
  command?: string | undefined;
  args: string[];
  env: Record<string, string>;
  cwd: string;
  url?: string | undefined;
  bearer?: string | undefined;
  headers: Record<string, string>;
  plaintext: boolean;
  /** Milliseconds that connecting may take, and then each call. */
  timeout: number;
  /** Bytes of one result, as JSON. */
  maxResult: number;
  tools: Record<string, ToolTerms>;
}

/** Where a call's `_meta` carries the key that is the same on every attempt at it. */
export const IDEMPOTENCY_KEY = "legate/idempotencyKey";
