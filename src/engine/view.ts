/** What callers see of a stored task. */
import type { Evidence } from "../agent/effect.js";
import { updated, withDataAsText } from "../protocol/artifacts.js";
import { isInterrupted } from "../protocol/states.js";
import type { Artifact, JsonObject, Message, Task, TaskStatus } from "../protocol/types.js";
import type { ArtifactEntry, Entry, Settlement, StatusEntry, TaskRecord } from "../store/task-record.js";
import { type Links, withLinks } from "./files/links.js";
import type { StreamEvent } from "./service.js";

/** Folds a task's log, or the start of it, into a Task. Without `links`, a stored file stays a reference: see `linked`. */
export function taskOf(task: TaskRecord, entries: readonly Entry[], historyLength?: number, links?: Links): Task {
  let latest: StatusEntry | undefined;
  let settlement: Settlement | undefined;
  const history: Message[] = [];
  const artifacts = new Map<string, Artifact>();
  const effects = new Map<string, Evidence>();
  for (const entry of entries) {
    if ("artifact" in entry) {
      artifacts.set(entry.artifact.artifactId, updated(artifacts.get(entry.artifact.artifactId), shown(task, entry)));
    } else if ("status" in entry) {
      latest = entry;
      if (isInHistory(entry)) history.push(statusOf(task, entry).message as Message);
    } else if ("message" in entry) history.push(inTask(task, entry.message));
    else if ("evidence" in entry) effects.set(entry.evidence.name, entry.evidence);
    else settlement = entry.settlement;
  }

  const legate = { skill: task.skill, ...(latest?.metadata?.legate as JsonObject | undefined) } as JsonObject;
  if (legate.outcome) {
    legate.outcome = task.outcome as string;
    legate.effects = [...effects.values()].map((evidence) => concluded(evidence, task, settlement));
    if (settlement) legate.settlement = settlement;
  } else if (effects.size > 0) legate.effects = [...effects.values()];

  const view: Task = { id: task.id, contextId: task.contextId, status: statusOf(task, latest as StatusEntry) };
  if (artifacts.size > 0) view.artifacts = [...artifacts.values()];
  if (task.fileBytes && links) view.artifacts &&= view.artifacts.map((artifact) => withLinks(artifact, links));
  if (historyLength !== 0) view.history = historyLength === undefined ? history : history.slice(-historyLength);
  view.metadata = { ...latest?.metadata, legate };
  return view;
}

/** The owner's messages and the task's questions belong to its history. Progress is transient. */
export const isInHistory = (entry: Entry): boolean =>
  "status" in entry ? entry.status.message !== undefined && isInterrupted(entry.status.state) : "message" in entry;

/** The events among some entries that come after `after`, in order. Stored files stay references: see `linked`. */
export function eventsOf(task: TaskRecord, entries: readonly Entry[], after: number): StreamEvent[] {
  const events = entries.filter(
    (entry): entry is StatusEntry | ArtifactEntry => "event" in entry && entry.event > after,
  );
  return events.sort((a, b) => a.event - b.event).map((entry) => ({ id: entry.event, response: toEvent(task, entry) }));
}

function toEvent(task: TaskRecord, entry: StatusEntry | ArtifactEntry): StreamEvent["response"] {
  const { id: taskId, contextId } = task;
  const { metadata } = entry;
  if (!("artifact" in entry)) return { statusUpdate: { taskId, contextId, status: statusOf(task, entry), metadata } };
  const { artifact, append, lastChunk } = shown(task, entry);
  return { artifactUpdate: { taskId, contextId, artifact, append, lastChunk, metadata } };
}

const shown = ({ textOnly }: TaskRecord, entry: ArtifactEntry): ArtifactEntry =>
  textOnly ? { ...entry, artifact: withDataAsText(entry.artifact) } : entry;

/** A caller's message is stored as it was sent, and shown with the ids that it was given. */
export function inTask({ id, contextId }: TaskRecord, message: Message): Message {
  // A spread followed by new keys takes a slow path in V8, and this runs on every send.
  return Object.assign({}, message, { contextId, taskId: id });
}

function statusOf(task: TaskRecord, { event, status }: StatusEntry): TaskStatus {
  if (!status.message) return status;
  const message = inTask(task, status.message);
  message.messageId = `${task.id}.${event}`;
  return { ...status, message };
}

/** Once a task has ended, what was still under way is unknown, unless an operator has found out. */
function concluded(evidence: Evidence, task: TaskRecord, settlement: Settlement | undefined): Evidence {
  const { compensation, ...rest } = evidence;
  const found = <T>(yes: T, no: T) => (settlement ? (settlement.happened ? yes : no) : "unknown");
  if (evidence.status === "started") return { ...rest, status: found("happened", "not_happened") };
  if (compensation === "started") return { ...rest, compensation: found("done", "failed") };
  if (compensation === "pending") return task.outcome === "completed" ? rest : { ...rest, compensation: "not_run" };
  return evidence;
}
