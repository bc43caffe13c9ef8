import type { Admitted } from "../gate/gate.js";
import type { Session } from "../gate/session.js";
import type { TaskPushNotificationConfig } from "../protocol/types.js";
import type { ProtocolVersion } from "../protocol/versions.js";
import type { Change } from "../store/database.js";
import type { TaskRecord } from "../store/task-record.js";
import type { Commit } from "./ledger.js";
import type { Transition } from "./machine/step.js";

/** Where webhooks join the engine. */
export interface PushHooks {
  /**
   * Checks the configuration that came with a message, for the work that it starts or the task that it continues. Its
   * transition is committed with that message.
   */
  register(
    session: Session,
    config: TaskPushNotificationConfig,
    work: Admitted | TaskRecord,
    version: ProtocolVersion | undefined,
  ): Promise<Transition>;
  /** The rows that a commit of a task with webhooks adds to its own transaction. Its events have their numbers. */
  outbox(commit: Commit, now: number): Change[];
  /** Those rows are durable. */
  committed(commit: Commit): void;
}
