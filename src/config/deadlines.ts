import { z } from "zod";
import { duration, interval, positive } from "./values.js";

export const deadlinesSchema = z
  .strictObject({
    running: positive(interval).prefault("15m"),
    waiting: positive(duration).prefault("7d"),
    approval: positive(duration).prefault("24h"),
    /** How long a stopping server waits for running handlers. */
    drain: interval.prefault("25s"),
  })
  .prefault({});
