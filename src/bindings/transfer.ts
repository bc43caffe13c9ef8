import type { Operation } from "../protocol/operations.js";
import { Admission } from "./admission.js";
import { type Place, SMALL_BYTES } from "./room.js";

/** How long a large answer may go unread before it is given up. */
export const STALL_MS = 60_000;

/** An admission whose request and answer cross a connection, and so take room on the node when they are large. */
export class Transfer extends Admission {
  #place: Place | undefined;

  /** Waits for room. A request takes room once, so it asks for the most that it can need. */
  protected makeRoom(bytes: number): Promise<void> | undefined {
    this.#place ??= this.endpoint.room?.take(this.caller, bytes);
    return this.#place?.ready;
  }

  protected arrived(bytes: number): void {
    this.#place?.arrived(bytes);
  }

  /** Gives the body's room back. Call it when the answer begins. */
  release(): void {
    this.#place?.leave();
    this.#place = undefined;
  }

  /** Counts a large answer or batch of events against its caller, until the function that this gives is first called. */
  owe(bytes: number): (() => void) | undefined {
    return bytes > SMALL_BYTES ? this.endpoint.room?.owe(this.caller, bytes) : undefined;
  }

  /** A caller who is behind with its answers waits. It is then let in as if each request were the largest. */
  override invoke(operation: Operation, json: unknown): Promise<unknown> {
    const { room, limits } = this.endpoint;
    if (this.#place || !room?.isBehind(this.caller)) return super.invoke(operation, json);
    return Promise.resolve(this.makeRoom(limits.bodyBytes)).then(() => {
      this.arrived(limits.bodyBytes);
      return super.invoke(operation, json);
    });
  }

  override refuse(thrown: unknown) {
    this.release();
    return super.refuse(thrown);
  }
}
