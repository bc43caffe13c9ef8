import type { PathSchema } from "./values.js";

export const peersKeys = (_path: PathSchema) => ({});
