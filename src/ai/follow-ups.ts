import type { Loop } from "./loop.js";
import type { Prompt } from "./sdk.js";
import { rememberMessages, textOf } from "./transcript.js";

const asText = (role: "user" | "assistant", text: string) => ({ role, content: [{ type: "text" as const, text }] });

/**
 * Puts the messages that the owner sends while the loop runs into the model's prompt. The SDK builds every prompt from its
 * own list of messages, so each follow-up is inserted again in every later prompt, where the model first saw it.
 */
export class FollowUps {
  /** `repliesSince` counts from the prompt's end, which stays right if `prepareStep` prunes earlier messages. */
  private readonly batches: { messages: Prompt; repliesSince: number }[] = [];

  constructor(private readonly loop: Loop) {}

  /** Notes that the SDK has added a reply of the model to its list. */
  countReply(): void {
    for (const batch of this.batches) batch.repliesSince++;
  }

  /** Returns whether the inbox held any messages. `answer` is what the owner was told that is not in the SDK's list. */
  async read(answer = ""): Promise<boolean> {
    const { loop } = this;
    if (!loop.converses || !loop.task.hasInbox) return false;
    const arrived = await loop.task.inbox(loop.name("inbox", loop.next("inbox")));
    if (arrived.length === 0) return false;
    const messages = arrived.map((message) => asText("user", textOf(message)));
    if (answer !== "") messages.unshift(asText("assistant", answer));
    rememberMessages(loop, messages);
    this.batches.push({ messages, repliesSince: 0 });
    return true;
  }

  addTo(prompt: Prompt): Prompt {
    const replies = prompt.flatMap(({ role }, index) => (role === "assistant" ? index : []));
    return this.batches.reduceRight((result, { messages, repliesSince }) => {
      const at = repliesSince === 0 ? prompt.length : (replies.at(-repliesSince) ?? replies[0] ?? prompt.length);
      return result.toSpliced(at, 0, ...messages);
    }, prompt);
  }
}
