/** `legate/chat`: connects the AI SDK's `useChat` to an agent. It runs in a browser. */
export type { AgentMessage, AgentMessageData, AgentMessageMetadata } from "./message.js";
export { type AgentChatTransport, type ChatOptions, chatTransport } from "./transport.js";
