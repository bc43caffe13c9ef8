/** Turns the parts of artifacts and messages into the AI SDK's message chunks. */
import type { UIMessageChunk } from "ai";
import type { Part } from "../protocol/types.js";

type Chunks = Generator<UIMessageChunk>;

/** Remembers what one assistant message holds, so that it can be given the same artifact again as that grows. */
export class MessageContent {
  /** What has been sent of each part: its text, or else its JSON. */
  readonly #sent = new Map<string, string>();
  /** The length that each text had when it was last given. That much of it is the start of what has been sent. */
  readonly #lengths = new Map<string, number>();
  readonly #openTexts = new Set<string>();
  readonly #openToolCalls = new Set<string>();

  /** Yields what is new in the parts of one artifact or message. `complete` says that they will not grow. */
  *update(holderId: string, parts: readonly Part[], complete: boolean): Chunks {
    for (const [index, part] of parts.entries()) {
      const id = `${holderId}/${index}`;
      this.#lengths.delete(id);
      // A large part arrives in pieces, and is shown once it is whole.
      if (Object(part.metadata?.legate).continued) continue;
      if (part.text !== undefined) yield* this.#text(id, part.text, complete);
      else if (this.#sent.get(id) !== JSON.stringify(part)) {
        this.#sent.set(id, JSON.stringify(part));
        yield* this.#dataOrFile(id, part);
      }
    }
  }

  /** `update` for an artifact to which `appended` has just been added. A chunk of text takes time by its own length only. */
  *append(holderId: string, parts: readonly Part[], appended: readonly Part[]): Chunks {
    const id = `${holderId}/${parts.length - 1}`;
    const { text, metadata } = parts.at(-1) ?? {};
    const added = appended.length === 1 && !metadata ? appended[0]?.text : undefined;
    if (text !== undefined && added !== undefined && this.#lengths.get(id) === text.length - added.length)
      yield* this.#text(id, text, false, added);
    else yield* this.update(holderId, parts, false);
  }

  /** Closes the parts that are still open. A tool call stays open while its task can go on. */
  *end({ taskEnded }: { taskEnded: boolean }): Chunks {
    for (const id of this.#openTexts) yield { type: "text-end", id };
    const errorText = "The task ended before this call had a result";
    for (const toolCallId of taskEnded ? this.#openToolCalls : [])
      yield { type: "tool-output-error", toolCallId, providerExecuted: true, errorText };
  }

  /**
   * A stream that a crash interrupted starts over, and the AI SDK cannot take text back. So a repeat of the same text is
   * skipped, and different text goes in a new part after the old one is marked as replaced. Only `added`, the end of
   * the text, is compared with what was sent in its place.
   */
  *#text(id: string, text: string, complete: boolean, added = text): Chunks {
    const sent = (this.#sent.get(id) ?? "").slice(text.length - added.length);
    this.#lengths.set(id, text.length);
    if (!complete && sent.startsWith(added)) return;
    let delta = added.slice(sent.length);
    if (added !== sent && !(this.#openTexts.has(id) && added.startsWith(sent))) {
      if (this.#openTexts.has(id)) yield { type: "text-end", id, providerMetadata: { legate: { replaced: true } } };
      this.#openTexts.add(id);
      yield { type: "text-start", id };
      delta = text;
    }
    this.#sent.set(id, text);
    if (delta) yield { type: "text-delta", id, delta };
    if (complete && this.#openTexts.delete(id)) yield { type: "text-end", id };
  }

  *#dataOrFile(id: string, { data, raw, url, mediaType = "application/octet-stream" }: Part): Chunks {
    if (data === undefined) return yield { type: "file", mediaType, url: url ?? `data:${mediaType};base64,${raw}` };
    // `legate/ai` publishes each tool call, and then its result, as a data part.
    const { type, toolCallId, toolName, input, output, errorText } = Object(data);
    const isTool = ["tool-call", "tool-result", "tool-error"].includes(type);
    if (!isTool || typeof toolCallId !== "string" || typeof toolName !== "string")
      return yield { type: "data-json", id, data };
    // The agent runs the tool. Without `providerExecuted`, the page would be asked to.
    const call = { toolCallId, providerExecuted: true };
    // A result can be the first that this message sees of a call, if the user wrote in between.
    if (!this.#openToolCalls.delete(toolCallId)) yield { type: "tool-input-available", ...call, toolName, input };
    if (type === "tool-call") this.#openToolCalls.add(toolCallId);
    if (type === "tool-result") yield { type: "tool-output-available", ...call, output };
    if (type === "tool-error") yield { type: "tool-output-error", ...call, errorText: String(errorText) };
  }
}
