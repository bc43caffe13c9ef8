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
type Mend = (given: unknown) => unknown;

const drop: Mend = () => undefined;

/** Python writes no zone by default, and a space in place of the T. A time without a zone is taken as UTC. */
const mendTime: Mend = (given) => {
  if (typeof given !== "string") return undefined;
  const time = given.toUpperCase().replace(" ", "T");
  return /T[\d:.]+$/.test(time) ? `${time}Z` : time.replace(/([+-]\d\d)(\d\d)$/, "$1:$2");
};

const mendRole: Mend = (given) => (typeof given === "string" && /user/i.test(given) ? "ROLE_USER" : "ROLE_AGENT");

const DESCRIPTIVE: Record<string, Mend> = {
  "Task.metadata": drop,
  "TaskStatus.timestamp": mendTime,
  "TaskStatusUpdateEvent.metadata": drop,
  "TaskArtifactUpdateEvent.metadata": drop,
  "Message.messageId": (given) => (typeof given === "number" ? String(given) : ""),
  "Message.role": mendRole,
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
export function findMend(field: string, given: unknown, owner: Record<string, unknown>): Mend | undefined {
  // The task id is enough to identify an event, so its context id may be missing, but not malformed.
  if (field.endsWith("UpdateEvent.contextId")) return given == null || given === "" ? () => "" : undefined;
  // Without artifacts, the answer may be in the history.
  if (field === "Task.history") return Array.isArray(owner.artifacts) && owner.artifacts.length > 0 ? drop : undefined;
  return DESCRIPTIVE[field];
}
