/** Converts a tool's result or error to a ToolReply, which tells the engine whether the tool may have run. */
import { isDeepStrictEqual } from "node:util";
import {
  type CallToolResult,
  InsufficientScopeError,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
} from "@modelcontextprotocol/client";
import { EgressError } from "../egress/index.js";
import type { ToolFailure, ToolReply } from "../engine/ports.js";
import { parseResponseJson } from "../protocol/exact-numbers.js";
import { RESPONSE_RULES } from "../protocol/read.js";
import type { Json, Part } from "../protocol/types.js";

const MAX_DETAIL = 2000;
const TOO_LARGE: ToolFailure = { code: "TOO_LARGE", problem: "gave a result larger than its server's maxResult" };

/** The HTTP statuses with which a server rejects a request before any tool runs. */
const REJECTED_STATUSES = [400, 401, 403, 404, 405, 406, 413, 415];

export const unsent = (problem: string): ToolReply => ({
  got: "unsent",
  failure: { code: "TOOL_UNAVAILABLE", problem },
});

const reported = (detail: string): ToolReply => ({
  got: "error",
  failure: { code: "TOOL_FAILED", problem: "reported an error", detail: detail.slice(0, MAX_DETAIL) },
});

export function resultToReply(
  { content = [], structuredContent, isError }: CallToolResult,
  maxResult: number,
): ToolReply {
  const texts = content.flatMap((block) => {
    const holder = block.type === "resource" ? block.resource : block;
    return "text" in holder ? holder.text : [];
  });
  if (isError) return reported(texts.join("\n"));
  const parts: Part[] = [
    structuredContent === undefined
      ? { text: texts.join("\n") }
      : { data: withExactNumbers(structuredContent, texts[0]) as Json },
  ];
  const json = JSON.stringify(parts);
  // Round-trip through JSON, so that the first run sees what a replay will: Infinity, for example, is stored as null.
  return Buffer.byteLength(json) > maxResult ? { got: "success", failure: TOO_LARGE } : { parts: JSON.parse(json) };
}

/** The SDK rounds long numbers in a structured result, so take them from the copy that servers send as text. */
function withExactNumbers(structured: unknown, text = ""): unknown {
  try {
    const isSame = /\d{16}/.test(text) && isDeepStrictEqual(JSON.parse(text), structured);
    return isSame ? parseResponseJson(text, RESPONSE_RULES.depth) : structured;
  } catch {
    return structured;
  }
}

/** Classifies a call that threw. It counts as unsent only if the error proves that the tool never ran. */
export function errorToReply(error: unknown): ToolReply {
  if (error instanceof ProtocolError) return reported(error.message);
  if (error instanceof SdkHttpError && REJECTED_STATUSES.includes(error.status))
    return unsent(`was refused by its server, with HTTP ${error.status}`);
  if (error instanceof InsufficientScopeError)
    return unsent("was refused by its server, because the token lacks a scope");
  const code = error instanceof EgressError || error instanceof SdkError ? error.code : undefined;
  if (code === "UNREACHABLE" && (error as { cause?: NodeJS.ErrnoException }).cause?.code === "ECONNREFUSED")
    return unsent("cannot be reached");
  if (code === SdkErrorCode.UnsupportedResultType)
    return { got: "silence", failure: { code: "TOOL_FAILED", problem: "asked for input, which it cannot be given" } };
  if (code === "TOO_LARGE") return { got: "silence", failure: TOO_LARGE };
  if (code === "TIMED_OUT" || code === SdkErrorCode.RequestTimeout)
    return { got: "silence", failure: { code: "TIMED_OUT", problem: "did not answer in time" } };
  return { got: "silence", failure: { code: "TOOL_UNAVAILABLE", problem: "gave no answer" } };
}
