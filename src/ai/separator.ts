/**
 * The SDK ends its loop when the model calls no tool. So if a follow-up arrives during a streamed answer, the model's next
 * response joins the same step, after a separator. `FollowUps` gives the model the text before the separator as a message
 * of its own, so that text is left out of the step's message.
 */
import type { AnyMessage, StreamPart } from "./sdk.js";

export const SEPARATOR: readonly StreamPart[] = [
  { type: "text-start", id: "separator", providerMetadata: { legate: { separator: true } } },
  { type: "text-delta", id: "separator", delta: "\n\n" },
  { type: "text-end", id: "separator" },
];

export function afterSeparator<Message extends AnyMessage>(message: Message): Message {
  const { role, content } = message;
  if (role !== "assistant" || typeof content === "string") return message;
  const at = content.findLastIndex((part) => part.type === "text" && part.providerOptions?.legate?.separator);
  return { ...message, content: content.slice(at + 1) };
}
