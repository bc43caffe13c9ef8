/** The member of a tool call's `_meta` that carries its idempotency key. */
export const IDEMPOTENCY_KEY = "legate/idempotencyKey";
