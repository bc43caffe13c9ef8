import { z } from "zod";
import { text } from "./values.js";

export const approvalsSchema = z
  .strictObject({
    /** The clients from which a user's token may decide that user's own approvals. */
    clients: z.array(text).default([]),
  })
  .prefault({});
