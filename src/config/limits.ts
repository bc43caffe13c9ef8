import { z } from "zod";
import { integer, positive, size } from "./values.js";

const bytes = positive(size);
const count = positive(integer);

export const limitsSchema = z
  .strictObject({
    /** A request's body, after decompression. It is parsed as one string, and V8 has none of 512 MiB. */
    bodyBytes: bytes.refine((value) => value <= 500 * 2 ** 20, "must be 500MiB or less").prefault("32MiB"),
    /** Large bodies being read at once on this node. One caller gets a third, or `bodyBytes` if that is more. */
    inFlightBytes: bytes.prefault("96MiB"),
    /** Nesting of objects and lists in a request. */
    depth: count.prefault(64),
    /** Objects and lists in one request. */
    objects: count.prefault(2_000_000),
    parts: count.prefault(1000),
    idLength: count.prefault(256),
    metadataBytes: bytes.prefault("64KiB"),
    /** Connections open on one listener. A further one takes the place of an idle one, or is closed. */
    connections: count.prefault(30_000),
    /** Streams open on this node. */
    streams: count.prefault(20_000),
    streamsPerOwner: count.prefault(10_000),
    /** Everything that one task emits. */
    outputBytes: bytes.prefault("256MiB"),
    /** Handlers running at once on this node. */
    running: count.prefault(10_000),
    /** The input and journals of running tasks, once parsed. By default, a sixteenth of the heap's limit. */
    runningBytes: bytes.optional(),
  })
  .prefault({});
