import type { EffectClass } from "../agent/effect.js";
import type { ToolErrorCode } from "../agent/tool.js";
import type { Part } from "../protocol/types.js";

/** What the operator says of a tool. Its server's own hints are not believed. */
export interface ToolTerms {
  effect: EffectClass;
  /** Calling it again with the same arguments and key is safe. */
  idempotent: boolean;
  /** When it reports an error, it has changed nothing. */
  atomic: boolean;
}

export interface ToolFailure {
  code: ToolErrorCode;
  /** Completes "The tool NAME ...", in Legate's own words. */
  problem: string;
  /** The server's words. */
  detail?: string;
}

/** `got` says how far a failed call came: nothing was sent, no answer came, or the tool reported an error or a success. */
export type ToolReply =
  { parts: Part[]; failure?: undefined } | { failure: ToolFailure; got: "unsent" | "silence" | "error" | "success" };

export interface ToolContext {
  signal: AbortSignal;
  /** The same on every attempt at one effect. */
  key?: string;
  /** W3C Trace Context, for the request's `_meta`. */
  trace?: Record<string, string> | undefined;
}

export interface Tool extends ToolTerms {
  /** Its server's credential, which must not be stored. */
  secret: string | undefined;
  /** Sends the call at most once, and never rejects. */
  call(args: Record<string, unknown>, context: ToolContext): Promise<ToolReply>;
}

/** The tools that an agent's skills list, by their full names. */
export type ToolHooks = ReadonlyMap<string, Tool>;
