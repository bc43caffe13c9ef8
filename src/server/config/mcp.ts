import type { PathSchema } from "./values.js";

export const mcpKeys = (_path: PathSchema) => ({});
