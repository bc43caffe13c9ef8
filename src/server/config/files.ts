import type { PathSchema } from "./values.js";

export const filesKeys = (_path: PathSchema) => ({});
