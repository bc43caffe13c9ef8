/**
 * The fields of a response that are only descriptive, and how to repair each when an agent gets it wrong. Every other
 * field affects trust or content (ids, states, parts, media types, flags, addresses), so an error there rejects the
 * response.
 */

/** A descriptive field that an agent got wrong. */
export interface Slip {
  /** Its type and name in the specification, such as `TaskStatus.timestamp`. */
  field: string;
  /** What the specification asks of it, such as "must be an object". */
  problem: string;
}

/** Returns a replacement for an invalid value, or undefined to drop the field. */
type FieldRepair = (given: unknown) => unknown;

const drop: FieldRepair = () => undefined;

/** Python writes no zone by default, and a space in place of the T. A time without a zone is taken as UTC. */
const repairTime: FieldRepair = (given) => {
  if (typeof given !== "string") return undefined;
  const time = given.toUpperCase().replace(" ", "T");
  return /T[\d:.]+$/.test(time) ? `${time}Z` : time.replace(/([+-]\d\d)(\d\d)$/, "$1:$2");
};

const repairRole: FieldRepair = (given) =>
  typeof given === "string" && /user/i.test(given) ? "ROLE_USER" : "ROLE_AGENT";

const DESCRIPTIVE: Record<string, FieldRepair> = {
  "Task.metadata": drop,
  "TaskStatus.timestamp": repairTime,
  "TaskStatusUpdateEvent.metadata": drop,
  "TaskArtifactUpdateEvent.metadata": drop,
  "Message.messageId": (given) => (typeof given === "number" ? String(given) : ""),
  "Message.role": repairRole,
  "Message.metadata": drop,
  "Message.extensions": drop,
  "Message.referenceTaskIds": drop,
  "Artifact.name": drop,
  "Artifact.description": drop,
  "Artifact.metadata": drop,
  "Artifact.extensions": drop,
  "Part.filename": drop,
  "Part.metadata": drop,
  "ListTasksResponse.pageSize": () => 0,
  "ListTasksResponse.totalSize": () => 0,
};

/** Returns the repair for an invalid field of `owner`, or undefined if the field must not be repaired. */
export function findRepair(field: string, given: unknown, owner: Record<string, unknown>): FieldRepair | undefined {
  // The task id is enough to identify an event, so its context id may be missing, but not malformed.
  if (field.endsWith("UpdateEvent.contextId")) return given == null || given === "" ? () => "" : undefined;
  // Without artifacts, the answer may be in the history.
  if (field === "Task.history") return Array.isArray(owner.artifacts) && owner.artifacts.length > 0 ? drop : undefined;
  return DESCRIPTIVE[field];
}
