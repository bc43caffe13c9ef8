import type { PathSchema } from "./values.js";

export const gateKeys = (_path: PathSchema) => ({});
