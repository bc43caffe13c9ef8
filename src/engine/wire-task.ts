/** Converts a stored task and its log to the A2A Task and events that callers see. */
import type { Evidence } from "../agent/effect.js";
import { applyToArtifact, withDataAsText } from "../protocol/artifacts.js";
import { isInterrupted } from "../protocol/states.js";
import type { Artifact, JsonObject, Message, Task, TaskStatus } from "../protocol/types.js";
import { unfold } from "../store/chunks/fold.js";
import type { ArtifactEntry, LogEntry, Settlement, StatusEntry, TaskRecord } from "../store/task-record.js";
import { type FileLinks, linkArtifact } from "./files/links.js";
import type { StreamEvent } from "./service.js";

/** Builds a Task from all or part of a log. Without `links`, stored files have no URL until `withFileLinks` adds one. */
export function toWireTask(
  task: TaskRecord,
  entries: readonly LogEntry[],
  historyLength?: number,
  links?: FileLinks,
): Task {
  let latest: StatusEntry | undefined;
  let settlement: Settlement | undefined;
  const history: Message[] = [];
  const artifacts = new Map<string, Artifact>();
  const effects = new Map<string, Evidence>();
  for (const entry of entries) {
    if ("artifact" in entry) {
      const id = entry.artifact.artifactId;
      artifacts.set(id, applyToArtifact(artifacts.get(id), asShown(task, entry)));
    } else if ("status" in entry) {
      latest = entry;
      if (isInHistory(entry)) history.push(toStatus(task, entry).message as Message);
    } else if ("message" in entry) history.push(withTaskIds(task, entry.message));
    else if ("evidence" in entry) effects.set(entry.evidence.name, entry.evidence);
    else if ("settlement" in entry) settlement = entry.settlement;
  }

  const legate = { skill: task.skill, ...(latest?.metadata?.legate as JsonObject | undefined) } as JsonObject;
  if (task.retryOf) legate.retryOf = task.retryOf;
  if (task.retriedAs) legate.retriedAs = task.retriedAs;
  if (legate.outcome) {
    legate.outcome = task.outcome as string;
    legate.effects = [...effects.values()].map((evidence) => finalEvidence(evidence, task, settlement));
    if (settlement) legate.settlement = settlement;
  } else if (effects.size > 0) legate.effects = [...effects.values()];

  const view: Task = { id: task.id, contextId: task.contextId, status: toStatus(task, latest as StatusEntry) };
  if (artifacts.size > 0) view.artifacts = [...artifacts.values()];
  if (task.fileBytes && links) view.artifacts &&= view.artifacts.map((artifact) => linkArtifact(artifact, links));
  if (historyLength !== 0) view.history = historyLength === undefined ? history : history.slice(-historyLength);
  view.metadata = { ...latest?.metadata, legate };
  return view;
}

/** A task's history holds its owner's messages and its own requests for input or authorization, but not its progress. */
export const isInHistory = (entry: LogEntry): boolean =>
  "status" in entry ? entry.status.message !== undefined && isInterrupted(entry.status.state) : "message" in entry;

/** Returns the events numbered above `after`, in order. Stored files have no URL until `withFileLinks` adds one. */
export function toStreamEvents(task: TaskRecord, entries: readonly LogEntry[], after: number): StreamEvent[] {
  const events: (StatusEntry | ArtifactEntry)[] = [];
  for (const entry of entries) {
    if ("artifact" in entry) events.push(...unfold(entry, after));
    else if ("status" in entry && entry.event > after) events.push(entry);
  }
  // Entries that were read from the log have their statuses first.
  if (entries.length > 1) events.sort((a, b) => a.event - b.event);
  return events.map((entry) => ({ id: entry.event, response: toEvent(task, entry) }));
}

function toEvent(task: TaskRecord, entry: StatusEntry | ArtifactEntry): StreamEvent["response"] {
  const { id: taskId, contextId } = task;
  const { metadata } = entry;
  if (!("artifact" in entry)) return { statusUpdate: { taskId, contextId, status: toStatus(task, entry), metadata } };
  const { artifact, append, lastChunk } = asShown(task, entry);
  return { artifactUpdate: { taskId, contextId, artifact, append, lastChunk, metadata } };
}

const asShown = ({ textOnly }: TaskRecord, entry: ArtifactEntry): ArtifactEntry =>
  textOnly ? { ...entry, artifact: withDataAsText(entry.artifact) } : entry;

/** Messages are stored as they were sent. This adds the ids of the task and its context. */
export function withTaskIds({ id, contextId }: Pick<TaskRecord, "id" | "contextId">, message: Message): Message {
  // A spread followed by new keys takes a slow path in V8, and this runs on every send.
  return Object.assign({}, message, { contextId, taskId: id });
}

function toStatus(task: TaskRecord, { event, status }: StatusEntry): TaskStatus {
  if (!status.message) return status;
  const message = withTaskIds(task, status.message);
  message.messageId = `${task.id}.${event}`;
  return { ...status, message };
}

/** In an ended task, an effect or compensation that was still in progress is unknown until an operator settles it. */
export function finalEvidence(evidence: Evidence, task: TaskRecord, settlement: Settlement | undefined): Evidence {
  const { compensation, ...rest } = evidence;
  const found = <T>(yes: T, no: T) => (settlement ? (settlement.happened ? yes : no) : "unknown");
  if (evidence.status === "started") return { ...rest, status: found("happened", "not_happened") };
  if (compensation === "started") return { ...rest, compensation: found("done", "failed") };
  if (compensation === "pending") return task.outcome === "completed" ? rest : { ...rest, compensation: "not_run" };
  return evidence;
}
