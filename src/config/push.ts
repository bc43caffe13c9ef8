import { z } from "zod";
import { flag, integer, interval, type PathSchema, positive } from "./values.js";

export const pushKeys = (_path: PathSchema) => ({
  push: z
    .strictObject({
      /** Whether serving nodes deliver. Otherwise `legate push deliver` does. */
      deliver: flag.default(true),
      /** Whether a receiver outside `egress.allow` must echo a challenge. */
      challenge: flag.default(true),
      perTask: positive(integer).prefault(10),
      timeout: positive(interval).prefault("10s"),
      /** The wait after a first failure. It doubles up to `maxBackoff`. */
      backoff: positive(interval).prefault("1s"),
      maxBackoff: positive(interval).prefault("10m"),
      giveUpAfter: positive(interval).prefault("24h"),
      /** Requests a second from one process to one origin: any origin, and one in `egress.allow`. */
      rate: positive(integer).prefault(100),
      listedRate: positive(integer).prefault(20_000),
      /** Webhooks of one origin that one process works on at a time. */
      concurrency: positive(integer).prefault(128),
    })
    .prefault({}),
});
