import express from "express";
import { listen } from "./listen.js";

/**
 * A mock of OpenAI's streaming Chat Completions and Responses APIs, and a bank. The model says that it will refund, calls
 * the tool, and then says whether the refund was made.
 */
export async function openAiApi() {
  const { app, url, close } = await listen();
  const api = {
    url,
    close,
    reset: () => Object.assign(api, { requests: [], payments: [], stalls: false, rateLimits: 0 }),
  };
  app.use(express.json());
  app.post("/bank", (request, response) => response.json({ paid: api.payments.push(request.body) }));
  app.get("/counts", (_, response) => {
    response.json({ requests: api.requests.length, keys: new Set(api.payments.map(({ key }) => key)).size });
    api.reset();
  });

  const streaming = (format) => (request, response) => {
    if (api.rateLimits-- > 0)
      return response
        .status(429)
        .set("retry-after", "1")
        .json({ error: { message: "Rate limit reached" } });
    const items = request.body.messages ?? request.body.input;
    api.requests.push(items);
    const result = items.at(-1).role === "user" ? undefined : JSON.stringify(items.at(-1));
    const text = result ? (result.includes("paid") ? "Refunded 80 cents." : "No refund was made.") : "One moment. ";
    const call = result ? undefined : { id: `call_${items.length}`, arguments: '{"id":"A-1","cents":80}' };
    const events = format(text, call).map((event) => `data: ${event === "[DONE]" ? event : JSON.stringify(event)}\n\n`);
    response.type("text/event-stream");
    // The first two events of either format end with the first word.
    if (result && api.stalls) response.write(events.slice(0, 2).join(""));
    else response.end(events.join(""));
  };
  app.post("/v1/chat/completions", streaming(chatCompletion));
  app.post("/v1/responses", streaming(modelResponse));
  return api.reset();
}

const words = (text) => text.match(/\S+ ?/g);

function chatCompletion(text, call) {
  const id = `chatcmpl-${crypto.randomUUID()}`;
  const chunk = (delta, finish_reason = null) => ({
    id,
    object: "chat.completion.chunk",
    model: "gpt-5",
    choices: [{ index: 0, delta, finish_reason }],
  });
  const toolCall = call && {
    index: 0,
    id: call.id,
    type: "function",
    function: { name: "refund", arguments: call.arguments },
  };
  return [
    chunk({ role: "assistant", content: "" }),
    ...words(text).map((content) => chunk({ content })),
    ...(call ? [chunk({ tool_calls: [toolCall] })] : []),
    chunk({}, call ? "tool_calls" : "stop"),
    "[DONE]",
  ];
}

function modelResponse(text, call) {
  const id = crypto.randomUUID();
  const content = [{ type: "output_text", text, annotations: [] }];
  const output = [{ type: "message", id: `msg_${id}`, role: "assistant", status: "completed", content }];
  if (call) {
    const { id: call_id, arguments: args } = call;
    output.push({
      type: "function_call",
      id: `fc_${id}`,
      call_id,
      name: "refund",
      arguments: args,
      status: "completed",
    });
  }
  const usage = { input_tokens: 100, output_tokens: 20, total_tokens: 120 };
  return [
    { type: "response.created", response: { id: `resp_${id}`, status: "in_progress", output: [] } },
    ...words(text).map((delta) => ({ type: "response.output_text.delta", item_id: `msg_${id}`, delta })),
    { type: "response.completed", response: { id: `resp_${id}`, status: "completed", output, usage } },
  ];
}
