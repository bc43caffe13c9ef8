/** Serializes values and errors for the journal. A handler always gets the deserialized copy, so replays see the same. */
import { stringify, unflatten } from "devalue";
import type { Json } from "../../protocol/types.js";
import type { StoredError, StoredValue } from "../machine/slots.js";

const MAX_DEPTH = 200;

/** A value contains something that cannot be stored. The message names it and its path within the value. */
export class UnstorableError extends Error {
  constructor(
    readonly found: string,
    readonly path = "",
  ) {
    super(`it${path.length > 80 ? `${path.slice(0, 80)}...` : path} is ${found}`);
  }
}

/** The supported types beyond JSON. Matched by exact prototype, since a subclass would be read back as its base class. */
const RICH = new Set<unknown>([Date, URL, Uint8Array, Buffer, ArrayBuffer].map(({ prototype }) => prototype));

/** Copies a value as JSON would. Calls `onRich`, which may throw, for each supported value that is not JSON. */
function copyJson(value: unknown, onRich: (found: string) => void, depth = 0): unknown {
  if (value === null || value === undefined || typeof value === "string" || typeof value === "boolean") return value;
  // Adding 0 turns -0 into 0, as JSON does.
  if (typeof value === "number") return Number.isFinite(value) ? value + 0 : onRich(String(value));
  if (typeof value === "bigint") return onRich("a bigint");
  if (typeof value !== "object") throw new UnstorableError(`a ${typeof value}`);
  if (depth > MAX_DEPTH) throw new UnstorableError(`circular or nested over ${MAX_DEPTH} deep`);

  const prototype = Object.getPrototypeOf(value);
  const list = prototype === Array.prototype;
  if (!list && prototype !== null && prototype !== Object.prototype) {
    const found = `a ${prototype.constructor?.name}`;
    const collection = prototype === Map.prototype || prototype === Set.prototype;
    if (!collection && !RICH.has(prototype)) throw new UnstorableError(found);
    onRich(found);
    return collection && copyJson([...(value as Iterable<unknown>)], onRich, depth + 1);
  }

  const source = value as Record<string | number, unknown>;
  const copy = (list ? [] : {}) as typeof source;
  for (const key of list ? (value as unknown[]).keys() : Object.keys(value)) {
    try {
      const item = source[key];
      if (item === undefined) list && onRich("undefined");
      else if (key === "__proto__") Object.defineProperty(copy, key, dataProperty(copyJson(item, onRich, depth + 1)));
      else copy[key] = copyJson(item, onRich, depth + 1);
    } catch (error) {
      if (!(error instanceof UnstorableError)) throw error;
      throw new UnstorableError(error.found, (list ? `[${key}]` : `.${key}`) + error.path);
    }
  }
  return copy;
}

const dataProperty = (value: unknown) => ({ value, enumerable: true, writable: true, configurable: true });

/** Copies a plain JSON value, and throws `UnstorableError` for anything else. */
export function plainCopy<T>(value: T): T {
  return copyJson(value, (found) => {
    throw new UnstorableError(found);
  }) as T;
}

/** Accepts JSON, with Date, Map, Set, BigInt, URL or bytes anywhere in it. Throws `UnstorableError` for anything else. */
export function encodeValue(value: unknown): StoredValue {
  let rich = false;
  const result = copyJson(value, () => {
    rich = true;
  });
  if (!rich) return { result };
  // By default devalue reads a Buffer back as a Uint8Array, whose toString behaves differently.
  const reducers = { Buffer: (item: unknown) => Buffer.isBuffer(item) && [item.toString("base64")] };
  return { rich: JSON.parse(stringify(value, reducers)) };
}

/** Returns a new copy each time. */
export function decodeValue({ result, rich }: StoredValue): unknown {
  if (rich === undefined) return plainCopy(result);
  return unflatten(rich, { Buffer: ([text]: [string]) => Buffer.from(text, "base64") });
}

/** Converts any value to JSON, lossily, for display and comparison. Returns null if it cannot be serialized. */
export function toJson(value: unknown): Json {
  const replacer = (_: string, item: unknown) => {
    if (typeof item === "bigint") return String(item);
    return item instanceof Map || item instanceof Set || item instanceof Uint8Array ? [...item] : item;
  };
  try {
    return JSON.parse(JSON.stringify(value, replacer) ?? "null");
  } catch {
    return null;
  }
}

const MAX_CAUSES = 5;

/** Keeps only the fields of `StoredError`, since any other could contain a request or a credential. */
export function encodeError(error: unknown, redact: (text: string) => string, causes = MAX_CAUSES): StoredError {
  if (typeof error !== "object" || error === null) return { name: "Error", message: redact(String(error)) };
  const { name = "Error", message = "", code, cause } = error as Partial<StoredError>;
  const fields = Object.entries(error).filter(([, field]) => typeof field === "boolean" || Number.isFinite(field));
  return plainCopy({
    ...Object.fromEntries(fields),
    name: redact(String(name)),
    message: redact(String(message)),
    code: typeof code === "string" ? redact(code) : Number.isFinite(code) ? code : undefined,
    cause: cause == null || causes === 0 ? undefined : encodeError(cause, redact, causes - 1),
  });
}

/** Copies the stored fields onto `error`, which defaults to a plain Error. */
export function decodeError<E extends Error>({ cause, ...fields }: Partial<StoredError>, error = new Error() as E): E {
  return Object.assign(error, fields, cause && { cause: decodeError(cause) });
}
