import { z } from "zod";
import { A2AError } from "../protocol/errors.js";

/** Validates a request's body or query. Throws INVALID_PARAMS that names the first invalid field. */
export function parseRequest<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const result = schema.safeParse(value ?? {});
  if (result.success) return result.data;
  const { path, message } = result.error.issues[0] as z.core.$ZodIssue;
  const field = path.join(".") || "body";
  throw new A2AError("INVALID_PARAMS", `${field}: ${message}`, { field });
}

export const pageTokenSchema = (format: RegExp) => z.string().regex(format, "must be a nextPageToken");
