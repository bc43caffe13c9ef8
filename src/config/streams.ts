import { z } from "zod";
import { interval } from "./values.js";

export const streamsSchema = z
  .strictObject({
    /** How long a stream may be quiet before it gets a comment. 0 sends none. */
    heartbeat: interval.prefault("5s"),
  })
  .prefault({});
