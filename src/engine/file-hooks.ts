export type FileHooks = object;
