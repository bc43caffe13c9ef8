import type { TaskRecord } from "../../store/task-record.js";

/**
 * A fast `{ ...task, ...changes }`. Listing every field gives all records the same V8 hidden class, whereas a spread
 * that sees many different shapes is twenty times slower.
 */
export function revised(task: TaskRecord, changes: Partial<TaskRecord>): TaskRecord {
  const copy = {
    id: task.id,
    contextId: task.contextId,
    turn: task.turn,
    agent: task.agent,
    major: task.major,
    startedOn: task.startedOn,
    skill: task.skill,
    effect: task.effect,
    replayable: task.replayable,
    principal: task.principal,
    action: task.action,
    extensions: task.extensions,
    input: task.input,
    textOnly: task.textOnly,
    createdAt: task.createdAt,
    deadline: task.deadline,
    authority: task.authority,
    trace: task.trace,
    state: task.state,
    updatedAt: task.updatedAt,
    outcome: task.outcome,
    ending: task.ending,
    version: task.version,
    logSize: task.logSize,
    events: task.events,
    messages: task.messages,
    unasked: task.unasked,
    outputBytes: task.outputBytes,
    fileBytes: task.fileBytes,
    node: task.node,
    epoch: task.epoch,
    dueAt: task.dueAt,
    crashes: task.crashes,
    suspect: task.suspect,
    parsedBytes: task.parsedBytes,
    restored: task.restored,
    restoredAt: task.restoredAt,
    paused: task.paused,
    deferredSince: task.deferredSince,
    journaled: task.journaled,
    inputs: task.inputs,
    progress: task.progress,
    webhooks: task.webhooks,
    waits: task.waits,
    asked: task.asked,
    effects: task.effects,
    remote: task.remote,
  } satisfies Record<keyof TaskRecord, unknown>;
  return Object.assign(copy, changes);
}
