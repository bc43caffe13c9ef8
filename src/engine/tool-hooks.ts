export type ToolHooks = object;
