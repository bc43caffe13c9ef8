/** The keys that set sizes, counts and timeouts. */
import { duration, flag, integer, interval, positive, section, size } from "./values.js";

const bytes = positive(size);
const count = positive(integer);
const timeout = positive(interval);

export const limitsSchema = section({
  /** A request's body, after decompression. It is parsed as one string, and V8's strings are under 512 MiB. */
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
  /** Connections open on one listener. At the limit, a new one evicts an idle one, or is closed. */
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
});

export const deadlinesSchema = section({
  running: timeout.prefault("15m"),
  waiting: positive(duration).prefault("7d"),
  approval: positive(duration).prefault("24h"),
  drain: interval.prefault("25s"),
});

export const clusterSchema = section({ lease: timeout.prefault("10s"), poll: timeout.prefault("1s") });

export const pushSchema = section({
  /** Whether serving nodes deliver. Otherwise `legate push deliver` does. */
  deliver: flag.default(true),
  /** Whether a receiver outside `egress.allow` must echo a challenge. */
  challenge: flag.default(true),
  perTask: count.prefault(10),
  timeout: timeout.prefault("10s"),
  /** The wait after a first failure. It doubles up to `maxBackoff`. */
  backoff: timeout.prefault("1s"),
  maxBackoff: timeout.prefault("10m"),
  giveUpAfter: timeout.prefault("24h"),
  /** Requests a second from one process to one origin. `listedRate` applies to origins in `egress.allow`. */
  rate: count.prefault(100),
  listedRate: count.prefault(20_000),
  /** How many webhooks of one origin a process delivers at a time. */
  concurrency: count.prefault(128),
});
