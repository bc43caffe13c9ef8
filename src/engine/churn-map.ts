/**
 * A Map for entries that come and go by the thousand each second.
 *
 * When V8 rebuilds a Map's table, the old table keeps its entries and points to the new one. Once one of them has
 * aged, that chain keeps every later entry alive until a full collection, and young collections take five times as
 * long. Starting a new Map now and then cuts the chain.
 */
export class ChurnMap<Key, Value> {
  private map = new Map<Key, Value>();
  private deletions = 0;

  get size(): number {
    return this.map.size;
  }

  get(key: Key): Value | undefined {
    return this.map.get(key);
  }

  set(key: Key, value: Value): void {
    this.map.set(key, value);
  }

  delete(key: Key): void {
    this.map.delete(key);
    if (++this.deletions < 64 + this.map.size * 2) return;
    this.deletions = 0;
    this.map = new Map(this.map);
  }

  /** Copies, so that entries may be deleted on the way through them. */
  keys(): Key[] {
    return [...this.map.keys()];
  }

  values(): Value[] {
    return [...this.map.values()];
  }
}
