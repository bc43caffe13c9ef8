import { A2AError, invalid } from "./errors.js";

/** An invalid value. Its path is built while the error propagates, so that valid input pays nothing for tracking it. */
export class ValidationError extends Error {
  path = "";
}

export class TooDeep extends ValidationError {
  constructor(depth: number) {
    super(`must not be nested more than ${depth} deep`);
  }
}

export class TooMany extends ValidationError {
  constructor(items: number) {
    super(`must not have more than ${items} items`);
  }
}

export const tooManyObjects = (objects: number) =>
  new A2AError("REQUEST_TOO_LARGE", `The body must not have more than ${objects} objects and lists (limits.objects)`);

const SHOWN_KEY_LENGTH = 64;

/** Adds the field name or list index in which an error arose, and returns the error to be thrown again. */
export function prependPath(step: string | number, error: unknown): unknown {
  if (error instanceof ValidationError) {
    const plain = typeof step === "string" && step.length <= SHOWN_KEY_LENGTH && /^\w+$/.test(step);
    const shown = typeof step === "string" ? JSON.stringify(step.slice(0, SHOWN_KEY_LENGTH)) : step;
    error.path = (plain ? `.${step}` : `[${shown}]`) + error.path;
  }
  return error;
}

/** Converts a ValidationError to INVALID_PARAMS, and returns other errors unchanged. `root` names the whole value. */
export function toInvalidParams(error: unknown, root: string): unknown {
  if (!(error instanceof ValidationError)) return error;
  return invalid(error.path.startsWith(".") ? error.path.slice(1) : root + error.path, error.message);
}
