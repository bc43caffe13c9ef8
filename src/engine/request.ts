import type { Caller } from "../agent/caller.js";
import { textOf } from "../agent/input.js";
import type { Conversation, RequestContext, TaskFile } from "../agent/task.js";
import { A2AError } from "../protocol/errors.js";
import type { Message, Part } from "../protocol/types.js";
import type { EngineContext } from "./context.js";
import { conversationOf, type Turn } from "./conversation.js";
import type { LazySignal } from "./run/signal.js";

/** The request as a handler sees it. Each part of it is made only when it is asked for. */
export class HandlerRequest implements RequestContext {
  readonly caller: Caller;
  readonly extensions: readonly string[];
  readonly #engine: EngineContext;
  readonly #turn: Turn;
  readonly #signal: LazySignal;

  constructor(
    engine: EngineContext,
    turn: Turn & { extensions?: readonly string[] | undefined },
    readonly message: Message,
    signal: LazySignal,
  ) {
    this.caller = turn.principal.caller;
    this.extensions = turn.extensions ?? [];
    this.#engine = engine;
    this.#turn = turn;
    this.#signal = signal;
  }

  get text(): string {
    return textOf(this.message);
  }

  get files(): TaskFile[] {
    return this.message.parts.filter((part) => part.raw !== undefined || part.url !== undefined).map(fileOf);
  }

  get conversation(): Conversation {
    return conversationOf(this.#engine, this.#turn);
  }

  get signal(): AbortSignal {
    return this.#signal.signal;
  }
}

function fileOf({ raw, filename, mediaType }: Part): TaskFile {
  const read = () => {
    if (raw === undefined) throw new A2AError("UNSUPPORTED_OPERATION", "Files must be sent as raw parts, not by url");
    return Buffer.from(raw, "base64");
  };
  return { filename, mediaType, bytes: async () => read(), stream: () => new Blob([read()]).stream() };
}
