import type { Session } from "../gate/session.js";
import type { Registry } from "../peers/registry.js";
import type { HopTokens } from "../peers/tokens.js";
import type { TaskRecord } from "../store/task-record.js";
import type { Step } from "./machine/step.js";

/** Where peers join the engine. Absent when no skill lists one. */
export interface PeerHooks {
  registry: Registry;
  tokens: HopTokens;
  /** The longest chain of delegations. */
  maxDepth: number;
  /** The peers that are known to need the caller's token exchanged. Only their skills' tasks keep it. */
  exchanging: Set<string>;
  /** Notes the credential that the owner has just shown, if the task's skill will need it to delegate. */
  entrust(task: TaskRecord, session: Session): Step | undefined;
}
