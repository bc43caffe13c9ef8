import type { PathSchema } from "./values.js";

export const pushKeys = (_path: PathSchema) => ({});
