/**
 * A Map for thousands of insertions and deletions a second.
 *
 * When V8 rehashes a Map, the old table keeps its entries and points to the new one. Once a table is promoted to the
 * old generation, that chain keeps every later entry alive until a full GC, and minor GCs take five times as long.
 * Copying into a new Map periodically breaks the chain.
 */
export class HighChurnMap<Key, Value> {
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

  /** Returns a copy, as `values` does, so that entries can be deleted while iterating. */
  keys(): Key[] {
    return [...this.map.keys()];
  }

  values(): Value[] {
    return [...this.map.values()];
  }
}
