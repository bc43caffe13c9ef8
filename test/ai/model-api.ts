/** A model behind the HTTP API of the AI SDK's gateway, on loopback, so that tests use a real provider. */
import { json } from "node:stream/consumers";
import { loopback } from "../support/loopback.js";

const USAGE = { inputTokens: { total: 100 }, outputTokens: { total: 20 } };

/** A prompt as one line for each part, such as `user: Hello` or `tool: findOrder {"cents":80}`. */
export const linesOf = (prompt) =>
  prompt.flatMap(({ role, content }) =>
    content.map((part) => {
      const value = part.type === "tool-call" ? part.input : part.output?.value;
      const detail = typeof value === "string" ? value : JSON.stringify(value);
      return `${role}: ${part.text ?? (part.toolName ? `${part.toolName} ${detail}` : `${part.type} ${part.mediaType}`)}`;
    }),
  );

/** Looks the order up, refunds the amount that the user named last, and says what became of it. */
export function supportScript(lines) {
  const cents = Number(lines.findLast((line) => line.startsWith("user:")).match(/\d+$/));
  const last = lines.at(-1);
  if (!lines.some((line) => line.startsWith("tool: findOrder")))
    return { text: "Let me look.", calls: [["findOrder", { id: "A-1" }]] };
  if (!last.startsWith("tool: refund")) return { text: "Refunding it now.", calls: [["refund", { id: "A-1", cents }]] };
  return { text: last.includes("paid") ? `Refunded ${cents} cents.` : "No refund was made." };
}

/**
 * `script` gets the prompt's lines and returns `{ text, calls, finish }`, or `{ status, headers }` for an HTTP error.
 * `midway`, if it returns one, is awaited after the first word, and `eachWord` after every word.
 * Every tool call has the same id, as with some real models.
 */
export async function modelApi(script = supportScript) {
  const api = { url: "", requests: [], prompts: [], script };
  const server = await loopback(async (request, response) => {
    const body = await json(request);
    api.requests.push(body);
    api.prompts.push(linesOf(body.prompt));
    const { status, headers, text = "", calls = [], finish, midway, eachWord } = await api.script(api.prompts.at(-1));
    if (status) {
      const error = { message: "Not now", type: status === 429 ? "rate_limit_exceeded" : "invalid_request_error" };
      return response
        .writeHead(status, { "content-type": "application/json", ...headers })
        .end(JSON.stringify({ error }));
    }
    const toolCalls = calls.map(([toolName, input, toolCallId = "call"]) => ({
      type: "tool-call",
      toolCallId,
      toolName,
      input: JSON.stringify(input),
    }));
    const ending = { finishReason: { unified: finish ?? (calls.length ? "tool-calls" : "stop") }, usage: USAGE };
    if (request.headers["ai-language-model-streaming"] !== "true") {
      const content = [...(text ? [{ type: "text", text }] : []), ...toolCalls];
      return response.setHeader("content-type", "application/json").end(JSON.stringify({ content, ...ending }));
    }
    response.setHeader("content-type", "text/event-stream");
    const send = (part) => response.write(`data: ${JSON.stringify(part)}\n\n`);
    send({ type: "response-metadata", id: "response-1", modelId: "mock-1", timestamp: new Date() });
    if (text) send({ type: "text-start", id: "t" });
    for (const [index, delta] of (text.match(/\S+ ?/g) ?? []).entries()) {
      send({ type: "text-delta", id: "t", delta });
      if (index === 0) await midway?.();
      await eachWord?.();
    }
    if (text) send({ type: "text-end", id: "t" });
    for (const call of toolCalls) send(call);
    if (finish !== "none") send({ type: "finish", ...ending });
    response.end();
  });
  api.url = server.url;
  return api;
}
