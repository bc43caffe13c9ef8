import pLimit, { type LimitFunction } from "p-limit";

/**
 * Lets a node's conditional writes to one conversation go one at a time. The store's conditions keep them correct without
 * this, but only one of them wins each round, so a burst of n would take n² tries.
 */
export class ConversationLocks {
  private readonly locks = new Map<string, { limit: LimitFunction; users: number }>();

  /** Runs `write` after the conversation's earlier ones have settled. It must read what its condition depends on. */
  async hold<T>(conversation: string, write: () => Promise<T>): Promise<T> {
    const lock = this.locks.get(conversation) ?? { limit: pLimit(1), users: 0 };
    this.locks.set(conversation, lock);
    lock.users++;
    try {
      return await lock.limit(write);
    } finally {
      if (--lock.users === 0) this.locks.delete(conversation);
    }
  }
}
