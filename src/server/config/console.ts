import type { PathSchema } from "./values.js";

export const consoleKeys = (_path: PathSchema) => ({});
