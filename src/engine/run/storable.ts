const MAX_DEPTH = 200;

/** Says where JSON would change a value, and gives nothing if it would not. `undefined` is fine but in an array. */
export function unstorable(value: unknown, path: string, depth = 0): string | undefined {
  if (value === null || value === undefined || typeof value === "string" || typeof value === "boolean")
    return undefined;
  if (typeof value === "number") return Number.isFinite(value) ? undefined : `${path} is ${value}`;
  if (typeof value !== "object") return `${path} is a ${typeof value}`;
  if (depth > MAX_DEPTH) return `${path.slice(0, 60)}... is circular or nested over ${MAX_DEPTH} deep`;

  const list = Array.isArray(value);
  const prototype = Object.getPrototypeOf(value);
  if (!list && prototype !== null && prototype !== Object.prototype)
    return `${path} is a ${prototype.constructor?.name}`;
  for (const [key, item] of list ? value.entries() : Object.entries(value)) {
    if (typeof item === "string" || typeof item === "boolean") continue;
    const place = list ? `${path}[${key}]` : `${path}.${key}`;
    const problem = list && item === undefined ? `${place} is undefined` : unstorable(item, place, depth + 1);
    if (problem) return problem;
  }
  return undefined;
}
