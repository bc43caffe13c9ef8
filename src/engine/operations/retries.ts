/** Safe retries: a send claims its keys in the commit that takes it, and a repeat finds what the first one made. */
import { isDeepStrictEqual } from "node:util";
import { A2AError } from "../../protocol/errors.js";
import type { Message } from "../../protocol/types.js";
import { type Claim, findClaims, IN_REPLY, takeClaim } from "../../store/claims.js";
import type { Change } from "../../store/database.js";
import { releaseVoid } from "../../store/expired-claims.js";
import type { TaskRecord } from "../../store/task-record.js";
import type { EngineContext } from "../context.js";
import type { Call } from "../service.js";

/** What an earlier copy of a send made. `followedUp` is the task's id, where the copy was not its first message. */
export type Earlier = ({ task: TaskRecord; reply?: undefined } | { reply: Message }) & {
  followedUp?: string | undefined;
};

export class Retry {
  private readonly keys: string[];

  constructor(
    private readonly engine: EngineContext,
    private readonly call: Call,
    private readonly message: Message,
    deduplicate: boolean | undefined,
  ) {
    const { agent, hash } = engine;
    const keyOf = (kind: string, id: string) => hash(`${kind} ${call.session.owner} ${agent.name}\0${id}`);
    this.keys = deduplicate === false ? [] : [keyOf("message", message.messageId)];
    if (call.idempotencyKey !== undefined) this.keys.push(keyOf("idempotency", call.idempotencyKey));
  }

  /** Refused if an earlier send holds any of the keys. */
  claims(claim: Omit<Claim, "key">): Change[] {
    return this.keys.map((key) => takeClaim({ key, holder: claim.holder, place: claim.place, at: claim.at }));
  }

  /** What an earlier send with one of these keys made, if there was one. If its content differs, this one is refused. */
  async earlier(): Promise<Earlier | undefined> {
    const { commits, database } = this.engine.store;
    const held = this.keys.length > 0 ? await findClaims(database, this.keys) : [];
    const [claim] = held;
    if (!claim) return undefined;
    if (await releaseVoid(this.engine.store, this.keys, this.engine.clock.now())) return this.earlier();
    if (held.some(({ holder, place }) => holder !== claim.holder || place !== claim.place))
      throw this.conflict("was already used, each for a different request");
    const earlier = await this.made(claim);
    // The other key is tied to it too, so that a later retry with that one alone is also safe.
    const free = this.keys.filter((key) => !held.some((other) => other.key === key));
    if (free.length > 0 && (await commits.commit(free.map((key) => takeClaim({ ...claim, key })))))
      return this.earlier();
    return earlier;
  }

  private async made({ holder, place }: Claim): Promise<Earlier> {
    const { store, gate } = this.engine;
    const { session } = this.call;
    const reply = place === IN_REPLY ? await store.replies.get(session.owner, holder) : undefined;
    const task = place === IN_REPLY ? undefined : await store.owned.record(session.owner, holder);
    const first = task ? await store.log.message(holder, place) : reply?.message;
    if (!first) throw this.conflict("was used for a request that is no longer kept. It is not run again");
    if (!isDeepStrictEqual(contentOf(first), contentOf(this.message)))
      throw this.conflict("was already used for a message with other content. Send new content under a new one");
    gate.checkScopes(session.caller, task ?? { skill: reply?.skill as string });
    return task ? { task, followedUp: place > 1 ? task.id : undefined } : { reply: reply?.answer as Message };
  }

  private conflict(problem: string): A2AError {
    const field = "message.messageId";
    const subject = this.call.idempotencyKey === undefined ? field : `${field} or the Idempotency-Key`;
    return new A2AError("INVALID_PARAMS", `${subject} ${problem}`, { field, metadata: { cause: "ID_REUSED" } });
  }
}

/** As JSON would store it. A follow-up means the same with its task's context named or left out. */
function contentOf({ messageId: _, contextId, ...content }: Message): unknown {
  return JSON.parse(JSON.stringify({ ...content, contextId: content.taskId ? undefined : contextId }));
}
