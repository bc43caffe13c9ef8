// Compiled by types.test.ts, and never run.
import type { Logger } from "pino";
import type { z } from "zod";
import type { Config, configSchema, ServerConfig } from "../../../src/config/index.js";

type SchemaInput = z.input<ReturnType<typeof configSchema>>;
type KeyPaths<T> = T extends Logger | Date | ((...args: never) => unknown) | string | number | boolean
  ? never
  : T extends readonly (infer Item)[]
    ? KeyPaths<Item>
    : { [Key in keyof T & string]: Key | `${Key}.${KeyPaths<T[Key]>}` }[keyof T & string];
type Assert<_Subset extends Superset, Superset> = true;

/** Fails to compile unless `ServerConfig` has the same keys as the schema, and values that the schema takes. */
export type ServerConfigAgrees = Assert<ServerConfig, SchemaInput> &
  Assert<Config, ServerConfig> &
  Assert<KeyPaths<SchemaInput | Config>, KeyPaths<ServerConfig>> &
  Assert<KeyPaths<ServerConfig>, KeyPaths<SchemaInput | Config>>;
