/**
 * Implements `conversation.state` for one turn. The turn's updates are kept as functions, and are applied to the latest
 * stored state when the turn completes. The write is conditional on that state's version, so no update is lost.
 */
import { setTimeout as sleep } from "node:timers/promises";
import { AuthoringError } from "../../agent/check.js";
import type { JsonObject } from "../../protocol/types.js";
import { isObject } from "../../protocol/values.js";
import { putState, readState, type StoredState } from "../../store/conversation-state.js";
import type { Change } from "../../store/database.js";
import { isUnavailable } from "../errors.js";
import { slots } from "../machine/slots.js";
import type { RefreshableChange, Transition } from "../machine/update.js";
import type { RunContext } from "../options.js";
import type { Run } from "../run/run.js";
import { plainCopy, UnstorableError } from "../values/serialize.js";
import { type ConversationTurn, conversationId, conversationKey } from "./turn.js";

const MAX_KIB = 256;
const OUTAGE_RETRY_MS = 250;

type Update = (state: JsonObject) => JsonObject;

export class TurnState {
  private readonly updates: Update[] = [];
  /** The state as this turn first read it. */
  private first: Promise<JsonObject> | undefined;

  /** `run` is absent for a reply. */
  constructor(
    private readonly engine: RunContext,
    private readonly turn: ConversationTurn,
    private readonly run: Run | undefined,
  ) {}

  get isUpdated(): boolean {
    return this.updates.length > 0;
  }

  async get(): Promise<JsonObject> {
    const updates = [...this.updates];
    this.first ??= this.readOnce().catch((error) => {
      this.first = undefined;
      throw error;
    });
    return this.apply(updates, await this.first);
  }

  update(change: Update): void {
    if (typeof change !== "function")
      throw new AuthoringError("conversation.state.update needs a function that returns the new state");
    if (this.run?.task.replayable) this.run.calls.checkOutside(() => "conversation.state.update");
    this.updates.push(change);
  }

  /** Returns the change that stores the turn's updates. It is rejected if another turn writes the state first. */
  async toChange(): Promise<Change> {
    return this.changeFrom(await this.read());
  }

  /** Returns the transition that stores a task's updates. If another turn writes first, they are applied again. */
  async toTransition(run: Run): Promise<Transition> {
    const readAndCommit = async (commit: () => Promise<void>) => {
      try {
        change = { ...(await this.toChange()), refresh: readAndCommit };
      } catch (error) {
        if (!isUnavailable(error)) throw error;
        change = { ...change, refresh: readAndCommit };
        await sleep(OUTAGE_RETRY_MS);
      }
      await commit();
    };
    // The first try takes no lock, since its commit may wait for the handler's calls. All later tries share one.
    const refresh = (commit: () => Promise<void>) => this.withLock(() => readAndCommit(commit));
    let change: RefreshableChange = { ...this.changeFrom(await run.hold(() => this.read())), refresh };
    return (task) => ({ task, changes: [change] });
  }

  /** Runs `write` under the conversation's lock. Without it, only one of a burst of writes would win each round. */
  withLock<T>(write: () => Promise<T>): Promise<T> {
    return this.engine.locks.hold([conversationId(this.engine, this.turn)], write);
  }

  private read(): Promise<StoredState> {
    return readState(this.engine.store.database, conversationId(this.engine, this.turn));
  }

  /** Journals what it reads, so that a replay sees the same state. */
  private async readOnce(): Promise<JsonObject> {
    const { run } = this;
    const stored = run?.journal.get(slots.state);
    if (stored) return stored.value;
    const { state } = await this.read();
    if (run?.task.replayable) run.journal.putInBackground(slots.state, state);
    return state;
  }

  private changeFrom({ version, state }: StoredState): Change {
    const { engine, turn } = this;
    const row = { ...conversationKey(engine, turn), id: conversationId(engine, turn) };
    const next = { version: version + 1, state: this.apply(this.updates, state) };
    return putState({ ...row, tenant: turn.principal.caller.tenant }, next);
  }

  private apply(updates: readonly Update[], initial: JsonObject): JsonObject {
    const state = updates.reduce((state, change) => checkedCopy(change(state)), plainCopy(initial));
    const json = JSON.stringify(state);
    if (Buffer.byteLength(json) > MAX_KIB * 1024)
      throw new AuthoringError(`conversation.state is over ${MAX_KIB} KiB. Keep a transcript with task.remember`);
    if (this.run?.secrets.foundIn(json))
      throw new AuthoringError("conversation.state holds a credential, which must not be stored. Leave it out");
    return state;
  }
}

function checkedCopy(state: JsonObject): JsonObject {
  const advice = "The function given to conversation.state.update must return an object of plain JSON";
  if (!isObject(state)) throw new AuthoringError(advice);
  try {
    return plainCopy(state);
  } catch (error) {
    throw error instanceof UnstorableError ? new AuthoringError(`${advice}, but ${error.message}`) : error;
  }
}
