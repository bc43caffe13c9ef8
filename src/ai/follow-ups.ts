import type { Loop } from "./loop.js";
import type { Prompt } from "./sdk.js";
import { continuesLoop, rememberMessages, textOf } from "./transcript.js";

/**
 * Puts the messages that the owner sends while the loop runs into the model's prompt. The SDK builds every prompt from its
 * own list of messages, so each follow-up is inserted again in every later prompt, where the model first saw it.
 */
export class FollowUps {
  /** `repliesSince` counts from the prompt's end, which stays right if `prepareStep` prunes earlier messages. */
  private readonly read: { messages: Prompt; repliesSince: number }[] = [];

  constructor(private readonly loop: Loop) {}

  async addTo(prompt: Prompt, turn: number): Promise<Prompt> {
    const { loop } = this;
    if (!loop.converses || !loop.task.hasInbox) return prompt;
    if (continuesLoop(prompt)) for (const batch of this.read) batch.repliesSince++;
    const arrived = await loop.task.inbox(loop.name("inbox", turn));
    if (arrived.length > 0) {
      const messages = arrived.map((message) => ({
        role: "user" as const,
        content: [{ type: "text" as const, text: textOf(message) }],
      }));
      rememberMessages(loop, messages);
      this.read.push({ messages, repliesSince: 0 });
    }
    if (this.read.length === 0) return prompt;

    const replies = prompt.flatMap(({ role }, index) => (role === "assistant" ? index : []));
    return this.read.reduceRight((result, { messages, repliesSince }) => {
      const at = repliesSince === 0 ? prompt.length : (replies.at(-repliesSince) ?? replies[0] ?? prompt.length);
      return result.toSpliced(at, 0, ...messages);
    }, prompt);
  }
}
