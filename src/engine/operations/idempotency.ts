/** Deduplicates sends by `messageId` and `Idempotency-Key`. A send claims its keys in the commit that accepts it. */
import { isDeepStrictEqual } from "node:util";
import { A2AError } from "../../protocol/errors.js";
import type { Message } from "../../protocol/types.js";
import { type Claim, IN_REPLY, takeClaim } from "../../store/claims.js";
import type { Change } from "../../store/database.js";
import { releaseExpiredClaims } from "../../store/expired-claims.js";
import type { TaskRecord } from "../../store/task-record.js";
import type { EngineContext } from "../context.js";
import type { CallContext } from "../service.js";

/** The task or reply that the original send produced. `followedUp` is the task's id if that send was a follow-up. */
export type OriginalResult = ({ task: TaskRecord; reply?: undefined } | { reply: Message }) & {
  followedUp?: string | undefined;
};

export class IdempotencyKeys {
  private readonly keys: string[];

  constructor(
    private readonly engine: EngineContext,
    private readonly call: CallContext,
    private readonly message: Message,
    deduplicate: boolean | undefined,
  ) {
    const { agent, hash } = engine;
    const hashKey = (kind: string, id: string) => hash(`${kind} ${call.session.owner} ${agent.name}\0${id}`);
    this.keys = deduplicate === false ? [] : [hashKey("message", message.messageId)];
    if (call.idempotencyKey !== undefined) this.keys.push(hashKey("idempotency", call.idempotencyKey));
  }

  /** The changes that claim the keys. The store rejects them if an earlier send holds any key. */
  claims(claim: Omit<Claim, "key">): Change[] {
    return this.keys.map((key) => takeClaim({ key, holder: claim.holder, place: claim.place, at: claim.at }));
  }

  /** Runs `accept` once no other send with any of these keys is being accepted by this node. */
  oneAtATime<Result>(accept: () => Promise<Result>): Promise<Result> {
    return this.engine.locks.hold(this.keys, accept);
  }

  /** Returns the result of an earlier send with any of these keys. Throws if that send had different content. */
  async findOriginal(): Promise<OriginalResult | undefined> {
    const { commits, claims } = this.engine.store;
    const held = this.keys.length > 0 ? await claims.find(this.keys) : [];
    const [claim] = held;
    if (!claim) return undefined;
    if (await releaseExpiredClaims(this.engine.store, this.keys, this.engine.clock.now())) return this.findOriginal();
    if (held.some(({ holder, place }) => holder !== claim.holder || place !== claim.place))
      throw this.conflict("was already used: the two keys belong to different requests");
    const original = await this.loadOriginal(claim);
    // Claim the unused key as well, so that a later retry with only that key is also deduplicated.
    const free = this.keys.filter((key) => !held.some((other) => other.key === key));
    if (free.length > 0 && (await commits.commit(free.map((key) => takeClaim({ ...claim, key })))))
      return this.findOriginal();
    return original;
  }

  private async loadOriginal({ holder, place }: Claim): Promise<OriginalResult> {
    const { store, gate } = this.engine;
    const { session } = this.call;
    const reply = place === IN_REPLY ? await store.replies.get(session.owner, holder) : undefined;
    const task = place === IN_REPLY ? undefined : await store.owned.record(session.owner, holder);
    const first = task ? await store.log.message(task, place) : reply?.message;
    if (!first) throw this.conflict("was used for a request that is no longer kept. It is not run again");
    if (!isDeepStrictEqual(normalizeMessage(first), normalizeMessage(this.message)))
      throw this.conflict("was already used for a message with other content. Use a new id for new content");
    gate.checkScopes(session.caller, task ?? { skill: reply?.skill as string });
    return task ? { task, followedUp: place > 1 ? task.id : undefined } : { reply: reply?.answer as Message };
  }

  private conflict(problem: string): A2AError {
    const field = "message.messageId";
    const subject = this.call.idempotencyKey === undefined ? field : `${field} or the Idempotency-Key`;
    return new A2AError("INVALID_PARAMS", `${subject} ${problem}`, { field, metadata: { cause: "ID_REUSED" } });
  }
}

/** Normalizes a message for comparison. A follow-up is the same with or without its task's `contextId`. */
function normalizeMessage({ messageId: _, contextId, ...content }: Message): unknown {
  return JSON.parse(JSON.stringify({ ...content, contextId: content.taskId ? undefined : contextId }));
}
