export interface RequestLimits {
  /** The size of a body, after decompression. */
  bodyBytes: number;
  /** How many objects and lists deep a `data` or `metadata` value may go. */
  depth: number;
  /** The objects and lists in one body. */
  objects: number;
  /** The parts of one message or artifact. It also bounds lists of strings, such as `referenceTaskIds`. */
  parts: number;
  /** The characters in an id or an idempotency key. */
  idLength: number;
  /** The size of one `metadata` object, as JSON. */
  metadataBytes: number;
}
