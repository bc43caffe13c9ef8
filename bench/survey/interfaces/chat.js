import { randomUUID } from "node:crypto";
import { chatTransport } from "legate/chat";
import { wrong } from "../../load/message.js";
import { CLIENT_OPTIONS, TRAITS } from "./client.js";
import { bearing } from "./token.js";

const toChatPart = ({ text, data }) => (data ? { type: "data-json", data } : { type: "text", text });

/** Reads one assistant message. */
async function read(chunks, onApproval) {
  const texts = new Map();
  const metadata = {};
  for await (const { type, id, delta, data, errorText, messageMetadata } of chunks) {
    if (type === "error") throw wrong(errorText);
    if (type === "text-delta") texts.set(id, (texts.get(id) ?? "") + delta);
    if (type === "data-approval" && data.pending) await onApproval(id);
    Object.assign(metadata, messageMetadata);
  }
  return { role: "assistant", metadata, text: [...texts.values()].join("\n") };
}

/** The transport for `useChat`, called as that hook calls it. */
export function chat(url) {
  const transport = chatTransport(url, CLIENT_OPTIONS);
  function post(parts, { contextId, token, previous }) {
    const messages = [previous ?? [], { id: randomUUID(), role: "user", parts: parts.map(toChatPart) }].flat();
    return transport.sendMessages({ chatId: contextId, messages, headers: bearing(token) });
  }
  async function send(parts, { contextId = randomUUID(), token, onApproval } = {}) {
    let reply = await read(await post(parts, { contextId, token }), onApproval);
    while (reply.metadata.question)
      reply = await read(await post([{ text: "1" }], { contextId, token, previous: reply }));
    return reply;
  }
  async function followUp(parts, texts) {
    const contextId = randomUUID();
    let reply = read(await post(parts, { contextId }));
    for (const text of texts) reply = read(await post([{ text }], { contextId }));
    return reply;
  }
  return { ...TRAITS, showsApprovals: true, send, stream: send, followUp };
}
