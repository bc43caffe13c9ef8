import type { Session } from "../gate/session.js";
import type { TaskRecord } from "../store/task-record.js";
import type { Step } from "./machine/step.js";

/** Where peers join the engine. Absent when no skill lists one. */
export interface PeerHooks {
  /** Notes the credential with which the owner sent a message, if the task's skill will need it to delegate. */
  entrust(task: TaskRecord, session: Session): Step | undefined;
}
