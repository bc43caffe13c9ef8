import type { Logger } from "pino";
import type { Config } from "../config/index.js";
import type { Egress } from "../egress/index.js";
import type { FileLinks } from "../engine/files/links.js";
import type { Secret } from "../keys/secret.js";
import type { SigningKey } from "../keys/signing-key.js";
import type { Principal } from "../store/audit-record.js";
import type { Store } from "../store/store.js";

/** The `push` section of the configuration. Times are in milliseconds. */
export type PushSettings = Config["push"];

/** The dependencies of one agent's webhooks. They include no engine, so a process can deliver without serving. */
export interface PushContext {
  agent: string;
  store: Store;
  secret: Secret;
  egress: Egress;
  log: Logger;
  settings: PushSettings;
  cluster: { lease: number; poll: number };
  links: FileLinks;
  signingKey(): SigningKey;
  publicUrl(): string;
  /** Called with the result of each delivery attempt. */
  attempted?: ((result: "delivered" | "failed") => void) | undefined;
  /** Whether the credential that registered a webhook is still unrevoked, and its owner not blocked. */
  isValid(principal: Principal): Promise<boolean>;
}

/** Signals between nodes, each carrying a task id: the task has new events, or one of its webhooks has changed. */
export const NEW_EVENTS = "push-events";
export const RECONFIGURED = "push-config";
