/** Takes a message: as a new task, as a follow-up to one, or for a reply. Both send operations begin here. */
import type { Admitted } from "../../gate/gate.js";
import { A2AError, invalid } from "../../protocol/errors.js";
import type { Message, SendMessageRequest } from "../../protocol/types.js";
import { newId } from "../../store/ids.js";
import type { TaskRecord } from "../../store/task-record.js";
import type { EngineContext } from "../context.js";
import { type Commit, Refused } from "../ledger.js";
import { followUp, questionOf, submit } from "../machine/inputs.js";
import { andThen, type Step, type Transition } from "../machine/step.js";
import type { Call } from "../service.js";
import { ownTask } from "./own-task.js";
import { reply } from "./reply.js";
import { Retry } from "./retries.js";

/** `commit` is there when this request changed the task, and absent when it repeats an earlier one. */
export type Taken = { task: TaskRecord; commit?: Commit; reply?: undefined } | { reply: Message };

export async function take(
  engine: EngineContext,
  action: string,
  request: SendMessageRequest,
  call: Call,
): Promise<Taken> {
  const { message } = request;
  const { session } = call;
  if (message.role !== "ROLE_USER") throw invalid("message.role", "must be ROLE_USER in a message to an agent");
  if (request.configuration?.taskPushNotificationConfig) throw pushNotSupported();
  for (const id of new Set(message.referenceTaskIds)) {
    engine.gate.checkScopes(session.caller, (await ownTask(engine, session, id)).skill);
  }
  if (message.taskId)
    return continueTask(engine, action, await ownTask(engine, session, message.taskId), message, call);

  const admitted = await engine.gate.admit(session, action, request);
  const retry = new Retry(engine, call, message, admitted.skill.deduplicate);
  if (admitted.skill.reply) return reply(engine, action, admitted, retry, call);
  // The usual case is tried first: nothing is read unless a key turns out to be held.
  return withRetries(retry, () => {
    const accept: Transition = (task, now) => recorded(submit(task, now, message), { action, retry, call, now });
    return engine.runner.advance(newTask(engine, action, admitted, call), accept, admitted);
  });
}

export const pushNotSupported = (): A2AError =>
  new A2AError(
    "PUSH_NOTIFICATION_NOT_SUPPORTED",
    "This agent sends no push notifications. Subscribe to the task, or poll it",
  );

async function continueTask(
  engine: EngineContext,
  action: string,
  known: TaskRecord,
  message: Message,
  call: Call,
): Promise<Taken> {
  const { session } = call;
  await engine.gate.admitFollowUp(session, action, known, message);
  if (message.contextId && message.contextId !== known.contextId)
    throw invalid("message.contextId", "is not the task's context");
  const retry = new Retry(engine, call, message, engine.agent.skills[known.skill]?.deduplicate);
  const question = questionOf(known);
  const answer: Transition = (task, now) =>
    recorded(followUp(task, now, message, question), { action, retry, call, now });
  return withRetries(retry, () => engine.runner.advance(known, answer));
}

/** Adds a send's retry keys and its audit record to the step that takes its message. */
function recorded(
  step: Step,
  { action, retry, call, now }: { action: string; retry: Retry; call: Call; now: number },
): Step {
  const { task } = step;
  const { session } = call;
  return andThen(step, {
    task,
    changes: retry.claims({ holder: task.id, place: task.messages, at: now }),
    audit: [{ action, by: session, task: task.id, detail: { skill: task.skill, key: session.signedBy } }],
  });
}

/** Where a send is refused because an earlier copy of it got there first, gives what that one made. */
async function withRetries(retry: Retry, attempt: () => Promise<Commit>): Promise<Taken> {
  for (;;) {
    try {
      const commit = await attempt();
      return { task: commit.task, commit };
    } catch (error) {
      const tooLate = error instanceof A2AError && error.code === "UNSUPPORTED_OPERATION";
      if (!(error instanceof Refused || tooLate)) throw error;
      const earlier = await retry.earlier();
      if (earlier) return earlier;
      if (tooLate) throw error;
    }
  }
}

function newTask(
  { agent, clock }: EngineContext,
  action: string,
  { skill, message }: Admitted,
  call: Call,
): TaskRecord {
  const now = clock.now();
  // Every field is named, so that all records have one shape.
  return {
    id: newId(),
    contextId: message.contextId ?? newId(),
    agent: agent.name,
    major: agent.major,
    skill: skill.id,
    effect: skill.effect,
    replayable: skill.replayable,
    principal: call.session,
    action,
    extensions: call.extensions.length > 0 ? call.extensions : undefined,
    createdAt: now,
    state: "TASK_STATE_SUBMITTED",
    updatedAt: now,
    outcome: undefined,
    ending: undefined,
    version: 0,
    logSize: 0,
    events: 0,
    messages: 0,
    outputBytes: 0,
    node: undefined,
    epoch: 0,
    dueAt: undefined,
    crashes: undefined,
    journaled: undefined,
    inputs: undefined,
    progress: undefined,
    waits: undefined,
    effects: undefined,
  };
}
