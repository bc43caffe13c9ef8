import type { Logger } from "pino";
import type { Egress } from "../egress/index.js";
import type { Links } from "../engine/files/links.js";
import type { Secret } from "../keys/secret.js";
import type { SigningKey } from "../keys/signing-key.js";
import type { Principal } from "../store/audit-record.js";
import type { Store } from "../store/store.js";

/** The `push` section of the configuration. Times are in milliseconds. */
export interface PushSettings {
  challenge: boolean;
  perTask: number;
  timeout: number;
  backoff: number;
  maxBackoff: number;
  giveUpAfter: number;
  rate: number;
  listedRate: number;
  concurrency: number;
}

/** What the webhooks of one agent work with. None of it needs an engine. */
export interface PushContext {
  agent: string;
  store: Store;
  secret: Secret;
  egress: Egress;
  log: Logger;
  settings: PushSettings;
  cluster: { lease: number; poll: number };
  links: Links;
  signingKey(): SigningKey;
  publicUrl(): string;
  /** Told how each attempt at a delivery went. */
  attempted?: ((result: "delivered" | "failed") => void) | undefined;
  /** Whether the credential that made a configuration is unrevoked, and its owner unblocked. */
  isValid(principal: Principal): Promise<boolean>;
}

/** Signals that name a task: it has new events, or one of its configurations has changed. */
export const NEW_EVENTS = "push-events";
export const RECONFIGURED = "push-config";
