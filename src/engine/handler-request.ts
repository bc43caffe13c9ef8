import type { Caller } from "../agent/caller.js";
import { joinTextParts } from "../agent/input.js";
import type { Conversation, RequestContext, TaskFile } from "../agent/task.js";
import type { Message } from "../protocol/types.js";
import { createConversation } from "./conversation/conversation.js";
import { TurnState } from "./conversation/state.js";
import type { ConversationTurn } from "./conversation/turn.js";
import { listRequestFiles } from "./files/inputs.js";
import type { RunContext } from "./options.js";
import type { Run } from "./run/run.js";
import type { LazySignal } from "./run/signal.js";

/** The request object that a handler receives. Its properties are computed on first use. */
export class HandlerRequest implements RequestContext {
  readonly caller: Caller;
  readonly extensions: readonly string[];
  readonly #engine: RunContext;
  readonly #turn: ConversationTurn & { skill: string };
  readonly #signal: LazySignal;
  readonly #run: Run | undefined;
  #files: TaskFile[] | undefined;
  #conversation: Conversation | undefined;
  #state: TurnState | undefined;

  constructor(
    engine: RunContext,
    turn: ConversationTurn & { skill: string; extensions?: readonly string[] | undefined },
    readonly message: Message,
    signal: LazySignal,
    run?: Run,
  ) {
    this.caller = turn.principal.caller;
    this.extensions = turn.extensions ?? [];
    this.#engine = engine;
    this.#turn = turn;
    this.#signal = signal;
    this.#run = run;
  }

  /** Returns the conversation's state if the handler has updated it, so that it can be committed with the turn. */
  static updatedState(request: HandlerRequest): TurnState | undefined {
    return request.#state?.isUpdated ? request.#state : undefined;
  }

  get text(): string {
    return joinTextParts(this.message);
  }

  get files(): TaskFile[] {
    const reading = { engine: this.#engine, skill: this.#turn.skill, cancellation: this.#signal, run: this.#run };
    this.#files ??= listRequestFiles(this.message, reading);
    return this.#files;
  }

  get conversation(): Conversation {
    this.#state ??= new TurnState(this.#engine, this.#turn, this.#run);
    this.#conversation ??= createConversation(this.#engine, this.#turn, { state: this.#state, run: this.#run });
    return this.#conversation;
  }

  get signal(): AbortSignal {
    return this.#signal.signal;
  }
}
