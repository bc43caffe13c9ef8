import type { PathSchema } from "./values.js";

export const retentionKeys = (_path: PathSchema) => ({});
