/** `legate/a2a-js`: runs an `AgentExecutor` of the official SDK, 1.x or 0.3, on Legate's gate and store. */
import * as installed from "@a2a-js/sdk/server";
import type { Agent } from "../agent/agent.js";
import { AuthoringError } from "../agent/check.js";
import { EFFECT_CLASSES } from "../agent/effect.js";
import { normalizeCard } from "../client/discovery/normalize.js";
import { type RelaySettings, relayAgent } from "../gateway/relay/agent.js";
import { type Executor, ExecutorRemote } from "./executor.js";
import { v1Sdk, v03Sdk } from "./sdk.js";

export type { Executor } from "./executor.js";
export type { LegateUser } from "./sdk.js";

export interface ExecutorOptions extends RelaySettings {
  /** The card that the SDK's request handler was given. Its addresses and security are replaced by the server's own. */
  card: object;
  /** The `@a2a-js/sdk/server` module that the executor uses, if it is not the one installed under that name. */
  sdk?: object;
}

/** Creates an agent from an executor, for use with `legate serve`, `serve` or `mount`. */
export function fromExecutor(executor: Executor, options: ExecutorOptions): Agent {
  if (typeof executor?.execute !== "function")
    throw new AuthoringError("fromExecutor needs an AgentExecutor: an object with execute and cancelTask");
  if (!EFFECT_CLASSES.includes(options?.effect))
    throw new AuthoringError(
      `fromExecutor needs the executor's highest effect class, as effect: ${EFFECT_CLASSES.join(", ")}`,
    );
  const { card: given, sdk: module = installed, ...settings } = options;
  const unknown = Object.keys(settings).find((key) => !SETTINGS.includes(key));
  if (unknown) throw new AuthoringError(`fromExecutor has no option "${unknown}"`);
  if (!given) throw new AuthoringError("fromExecutor needs the agent's card, as card");

  const supportedInterfaces = [{ url: "legate:", protocolBinding: "JSONRPC", protocolVersion: "1.0" }];
  const card = normalizeCard({ ...given, supportedInterfaces, securitySchemes: {}, signatures: [] });
  const sdk = "AgentEvent" in module ? v1Sdk(module) : v03Sdk(module);
  return relayAgent(card.name, card, settings, (run) => new ExecutorRemote(run, executor, sdk));
}

/** Unknown options are rejected, because a misspelled `scopes` would leave the agent unprotected. */
const SETTINGS =
  "effect scopes obeysSkillId skills inputModes outputModes timeout deduplicate anonymous conversation".split(" ");
