import type { PathSchema } from "./values.js";

export const gatewayKeys = (_path: PathSchema) => ({});
