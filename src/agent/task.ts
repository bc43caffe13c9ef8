/** The `task` that a handler receives. */
import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { JsonObject, Message, Part } from "../protocol/types.js";
import type { MapOptions, Spending, StepOptions } from "./call-options.js";
import type { Caller } from "./caller.js";
import type { DelegateCalls } from "./delegate.js";
import type { EffectOptions } from "./effect.js";
import type { ToolCalls } from "./tool.js";

/** A file that came with the message. */
export interface TaskFile {
  readonly filename: string | undefined;
  readonly mediaType: string | undefined;
  bytes(): Promise<Uint8Array>;
  stream(): ReadableStream<Uint8Array>;
}

export interface HistoryOptions {
  /** How many of the latest turns to return. A turn is a task or a reply. 100 by default, and 10,000 at most. */
  last?: number;
}

export interface Conversation {
  /** Derived from the owner and the `contextId`, so it is safe as a key for a model's memory: no one else shares it. */
  readonly id: string;
  /**
   * Returns the messages of the latest 100 turns before this one, oldest first, or of as many as `last` asks for. A
   * task's artifacts count as one message from the agent. The last message of a task that has ended has the task's
   * `outcome` and `effects` in `metadata.legate`. Throws if the turns hold more than 64 MiB.
   *
   * Turns that are sent at the same time may not see each other. A replay gets the same turns as the first run, except
   * any that have since been erased or have expired.
   */
  history(options?: HistoryOptions): Promise<Message[]>;
  readonly state: ConversationState;
}

/** A JSON object of at most 256 KiB that lasts across a conversation's turns. It is `{}` at first. */
export interface ConversationState {
  /** Returns the state as this turn first read it, with this turn's updates applied. A replay gets the same. */
  get<State extends object = JsonObject>(): Promise<Partial<State>>;
  /**
   * Changes the state when the turn completes. `change` returns the new state. It is applied to the latest stored state,
   * so that concurrent turns lose no update, and may be called several times.
   */
  update<State extends object = JsonObject>(change: (state: Partial<State>) => Partial<State>): void;
}

/** The request, as both `run` and `reply` see it. */
export interface RequestContext {
  readonly caller: Caller;
  /** The message that started the work. */
  readonly message: Message;
  /** The message's text parts, joined by newlines. */
  readonly text: string;
  /**
   * The message's files. A `url` is fetched on first read: once for a task, and on every read for a reply. Its media
   * type must be in `inputModes`, and a part with no type counts as `application/octet-stream`.
   */
  readonly files: readonly TaskFile[];
  readonly conversation: Conversation;
  /** The extensions that the caller asked for. */
  readonly extensions: readonly string[];
  /** Aborts when the work is canceled, passes its deadline or moves to another node. */
  readonly signal: AbortSignal;
}

export interface ArtifactOptions {
  description?: string;
  mediaType?: string;
  filename?: string;
  metadata?: JsonObject;
}

/** Content in the form of A2A parts. Create it with `parts()`. */
export class Parts {
  constructor(readonly parts: readonly Part[]) {}
}

/** Wraps A2A parts, for content that a string, a file or JSON cannot express: `parts({ url, mediaType })`. */
export function parts(...list: Part[]): Parts {
  return new Parts(list);
}

/** The result of `task.reject`, which the handler must return. */
export class Rejection {
  constructor(readonly reason: string) {}
}

/** The members of `task` that every skill has. */
export interface BaseTask extends RequestContext {
  /** In a retry, this stays the id of the task that the caller started, so that arguments built from it do not change. */
  readonly id: string;
  /** The agent's version when the task started. Use it to keep the old behaviour for tasks that predate a deploy. */
  readonly startedOn: string;
  /** The first message, then each message that `ask` or `inbox` has returned so far. */
  readonly messages: readonly Message[];
  /** Whether the skill has `inbox: true`. */
  readonly hasInbox: boolean;
  /** Sends the caller a status message. Resolves once the message is stored, and need not be awaited. */
  progress(text: string): Promise<void>;
  /**
   * Adds an artifact, or replaces the one with this name. A string becomes text. A `File`, bytes or a stream of bytes
   * becomes a file, and anything else becomes data.
   *
   * Await the call for a file. Large byte arrays are not copied, so leave them unchanged until it resolves. A replay
   * skips a file that is already stored, and closes its stream unread.
   */
  artifact(name: string, content: unknown, options?: ArtifactOptions): Promise<void>;
  /**
   * Streams a text artifact to the caller. If `source` returns an async iterable, the call resolves to its full text.
   * Otherwise `source` calls `emit`, and the call resolves to what `source` returns.
   */
  stream<T>(
    name: string,
    source: (context: StreamContext) => T | Promise<T>,
    options?: ArtifactOptions,
  ): Promise<T extends TextSource ? string : T>;
  /**
   * Streams text that every replay produces again, such as a framework's answer from stored model calls. Named calls may
   * be made while `source` is read. Text that the artifact already has is not sent again, and text that differs replaces
   * it. Await the call, which resolves to the full text. A source without text adds no artifact.
   */
  stream(name: string, source: TextSource, options?: ArtifactOptions): Promise<string>;
  /**
   * Counts an amount against the budgets under `quotas`. A replay does not count it again. If it exceeds a budget, the
   * task fails, whatever the handler catches.
   */
  spend(amount: Spending): Promise<void>;
  /** `return task.reject(reason)` ends the task as REJECTED. The caller sees the reason. */
  reject(reason: string): Rejection;
}

/**
 * Strings, or the parts of the AI SDK's `fullStream`, whose `text-delta` parts are the text. The call fails on an
 * `error` or `abort` part, on a stream that never finishes, and on any finish reason but `stop`, `tool-calls` and
 * `length`. Unknown parts, such as those of `toUIMessageStream()`, are an authoring error.
 */
export type TextSource = AsyncIterable<string | { type: string }>;

export interface StreamContext {
  signal: AbortSignal;
  /** Appends a chunk, or every chunk of a source. Await it, so that a fast producer waits for the store. */
  emit(chunk: string | TextSource): Promise<void>;
}

export interface CredentialRequest {
  /** What the credential is for, such as the URL of an API. */
  resource: string;
  scopes?: readonly string[];
  /** Shown to the caller instead of the default prompt. */
  prompt?: string;
  /** A name under `oauth` in the configuration. The caller then gets a sign-in link. */
  provider?: string;
}

export interface Callback<T> {
  /** Unguessable, and the same on every replay. It accepts one POST, which may arrive before `wait()` is called. */
  readonly url: string;
  /** Waits for the POST, and returns its JSON. Throws `CallbackTimeout` if none arrives in time. */
  wait(): Promise<T>;
}

type Output<Schema, Otherwise> = Schema extends StandardSchemaV1 ? StandardSchemaV1.InferOutput<Schema> : Otherwise;

/** Calls whose results are stored under their names. A replay gets the stored result instead of repeating the call. */
export interface DurableCalls extends DelegateCalls, ToolCalls {
  /**
   * Runs `run` and stores its result. It can run more than once, so it must not change the outside world.
   *
   * An error is stored too, and is rethrown as a plain `Error` with the original's `name`, `message`, `code`, number
   * and boolean fields, and the same of its `cause`. Other fields could hold a credential, so only the log has them.
   */
  step<T>(name: string, run: (context: { signal: AbortSignal }) => T | Promise<T>, options?: StepOptions): Promise<T>;
  /**
   * Calls `run` for each item, a few at a time, and returns the results in the items' order. `run` may make any call,
   * and the names that it uses get the prefix `name/index/`. After the first error, which this throws, no more items
   * start.
   */
  map<Item, Result>(
    name: string,
    items: Iterable<Item>,
    run: (item: Item, index: number) => Result | Promise<Result>,
    options?: MapOptions,
  ): Promise<Result[]>;
  /**
   * A `fetch` whose responses and failures are stored, for requests that are safe to repeat, such as a model SDK's. A
   * replay finds a response by the request's method, URL and body, so a time or a random id in those must come from a
   * step. Inside another call, it is a plain `fetch`.
   */
  readonly fetch: typeof fetch;
  /**
   * Asks the task's owner a question. Returns the answer's text, or its data validated against `schema`. Throws
   * `WaitTimeout` if there is no answer within `timeout` milliseconds.
   */
  ask<Schema extends StandardSchemaV1 | undefined = undefined>(
    name: string,
    prompt: string,
    options?: { schema?: Schema; timeout?: number },
  ): Promise<Output<Schema, string>>;
  /**
   * Returns the messages that the owner has sent to this task since the last call, without waiting for any. The skill
   * needs `inbox: true`. An effect that was called before the latest message was read does not begin: it throws
   * `EffectRefused` with the code `SUPERSEDED`.
   */
  inbox(name: string): Promise<Message[]>;
  /**
   * Keeps JSON for the conversation's later turns, however this one ends. `history()` returns it as an agent's message
   * with one data part, and with `name` in `metadata.legate.remembered`. The caller never sees it.
   */
  remember(name: string, data: unknown): void;
  /** Waits for `ms` milliseconds. The wait survives restarts. */
  sleep(name: string, ms: number): Promise<void>;
  /** Creates a URL to which another system can POST a result. `timeout` is in milliseconds, counted from `wait()`. */
  callback<Schema extends StandardSchemaV1 | undefined = undefined>(
    name: string,
    options?: { schema?: Schema; timeout?: number },
  ): Callback<Output<Schema, unknown>>;
  /**
   * Waits for the owner to supply a credential for another service, and returns it. A token from a `provider` is
   * refreshed on replay when it has under five minutes left, or under half its lifetime if that is shorter.
   */
  credential(name: string, request: CredentialRequest): Promise<string>;
  /**
   * Starts every branch, and returns the name and the value of the first to finish. The waits of the others are
   * withdrawn, and any further call that they make rejects with an `AbortError`.
   *
   * `Promise.race` and `Promise.any` withdraw a loser only when they are given the call's own promise, with or without
   * `then`, `catch` or `finally`. Here, as in those and in `Promise.all`, a timer waits for running effects.
   */
  race<Branches extends Record<string, () => unknown>>(name: string, branches: Branches): Promise<RaceResult<Branches>>;
}

/** The name of the branch that won a `task.race`, and its value. */
export type RaceResult<Branches extends Record<string, () => unknown>> = {
  [Name in keyof Branches]: { winner: Name; value: Awaited<ReturnType<Branches[Name]>> };
}[keyof Branches];

export interface EffectCalls {
  /**
   * Changes the outside world at most once. Legate stores the intent before `run` and the result after it, and a replay
   * gets the stored result. If a crash loses the result, Legate calls `reconcile`, or retries an `idempotent` effect.
   * If it still cannot tell what happened, the task ends with the outcome `unknown`.
   */
  effect<Args, Result>(name: string, options: EffectOptions<Args, Result>): Promise<Result>;
}

/** The type of a call that this skill cannot make. It is named so that the compiler's error says what to change. */
export interface NeedsResumableTrue {
  readonly advice: "only a read skill, or one with resumable: true, can make this call";
}

/** The type of `task.effect` in a `read` skill. */
export interface NotInAReadSkill {
  readonly advice: 'declare effect: "write" or above, with resumable: true';
}

type Without<Calls, Marker> = { readonly [Name in keyof Calls]: Marker };

/** The `task` of a `read` skill, which has every call but `effect`. */
export type ReadTask = BaseTask & DurableCalls & Without<EffectCalls, NotInAReadSkill>;
/** The `task` of a skill with `resumable: true`, which has every call. */
export type ResumableTask = BaseTask & DurableCalls & EffectCalls;
/** The `task` of a skill that writes and is not resumable. It is never replayed, so it has no durable calls. */
export type AtMostOnceTask = BaseTask & Without<DurableCalls & EffectCalls, NeedsResumableTrue>;

/** Thrown by a wait whose `timeout` has passed. */
export class WaitTimeout extends Error {
  override readonly name: string = "WaitTimeout";
  readonly code: string = "WAIT_TIMEOUT";
}

/** Thrown by a callback's `wait()` when its `timeout` has passed. */
export class CallbackTimeout extends WaitTimeout {
  override readonly name = "CallbackTimeout";
  override readonly code = "CALLBACK_TIMEOUT";
}
