import { z } from "zod";
import { interval, positive } from "./values.js";

export const clusterSchema = z
  .strictObject({
    /** How long a silent node keeps its tasks. */
    lease: positive(interval).prefault("10s"),
    /** How often a node looks for work that nothing told it about. */
    poll: positive(interval).prefault("1s"),
  })
  .prefault({});
