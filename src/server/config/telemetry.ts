import type { PathSchema } from "./values.js";

export const telemetryKeys = (_path: PathSchema) => ({});
