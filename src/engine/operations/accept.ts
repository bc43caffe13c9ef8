/** Accepts a message for both send operations: as a new task, as a follow-up to a task, or for a reply. */
import { skillForTask } from "../../agent/versions.js";
import type { Admitted } from "../../gate/gate.js";
import { readsOnlyText } from "../../gate/modes.js";
import { QuotaHold } from "../../gate/quotas/allowance.js";
import { withDataAsText } from "../../protocol/artifacts.js";
import { A2AError, invalid } from "../../protocol/errors.js";
import type { Message, SendMessageRequest } from "../../protocol/types.js";
import { newId } from "../../store/ids.js";
import type { TaskRecord } from "../../store/task-record.js";
import { nextTurn } from "../../store/turns.js";
import type { EngineContext } from "../context.js";
import { takesTurns, takeTurn } from "../conversation/queue.js";
import { conversationId } from "../conversation/turn.js";
import { type Commit, WriteConflict } from "../ledger.js";
import { addToInbox } from "../machine/inbox.js";
import { applyFollowUp, openQuestion, submit } from "../machine/inputs.js";
import { andThen, inSequence, type TaskUpdate, type Transition } from "../machine/update.js";
import { QuickSkills } from "../quick-skills.js";
import type { CallContext } from "../service.js";
import { prepareInput } from "../values/validated.js";
import { checkTaskSize, countUnasked, findAnsweredTask } from "./follow-up.js";
import { IdempotencyKeys } from "./idempotency.js";
import { readOwnedTask } from "./owned-task.js";
import { reply } from "./reply.js";

/** `commit` is absent if the request was a duplicate and so changed nothing. */
export type Accepted = { task: TaskRecord; commit?: Commit; reply?: undefined } | { reply: Message };

/** One send request. `action` is its operation's name in policy and in the audit log. */
interface SendRequest {
  engine: EngineContext;
  action: string;
  request: SendMessageRequest;
  call: CallContext;
  /** Whether the caller is told nothing until the task ends or waits. */
  blocks?: boolean;
}

export async function acceptMessage(send: SendRequest): Promise<Accepted> {
  const { engine, action, request, call } = send;
  const { gate } = engine;
  const { message } = request;
  const { session } = call;
  if (message.role !== "ROLE_USER") throw invalid("message.role", "must be ROLE_USER in a message to an agent");
  const referenced = message.referenceTaskIds ?? [];
  for (const id of referenced) gate.checkScopes(session.caller, await readOwnedTask(engine, session, id));
  const { contextId } = message;
  let { taskId } = message;
  if (!taskId && contextId && engine.agent.conversation?.answersByContext)
    taskId = await findAnsweredTask(engine, call, message, contextId);
  if (taskId) return continueTask(send, await readOwnedTask(engine, session, taskId));

  const admitting = gate.admit(session, action, request);
  const admitted = admitting instanceof Promise ? await admitting : admitting;
  const keys = new IdempotencyKeys(engine, call, message, admitted.skill.deduplicate);
  const registering = admitted.skill.reply ? undefined : registerWebhook(send, admitted);
  const record = recordSend(send, keys, registering && (await registering));

  const hold = new QuotaHold();
  const counting = gate.reserve(session, admitted, hold);
  const quotaError = counting && (await counting);
  const textOnly = readsOnlyText(request.configuration?.acceptedOutputModes) || undefined;
  const asShown = (sent: Accepted) => (textOnly && sent.reply ? { reply: withDataAsText(sent.reply) } : sent);
  // A duplicate of an accepted send needs no quota, so it succeeds even when the quota is full.
  if (quotaError) return asShown((await keys.findOriginal()) ?? (await Promise.reject(quotaError)));
  // A reply stores no task for a count to wait for.
  if (admitted.skill.reply) hold.release();
  try {
    const conversation = contextId && { agent: engine.agent.name, owner: session.owner, contextId };
    const isOrdered = takesTurns(engine.agent) && !admitted.skill.reply;
    const turn = conversation && !isOrdered ? await nextTurn(engine.store.database, conversation) : undefined;
    if (admitted.skill.reply) return asShown(await reply(engine, admitted, { action, call, keys, turn }));
    return await createTask(send, admitted, { keys, record, turn, textOnly });
  } finally {
    hold.release();
  }
}

interface NewTaskOptions extends Pick<TaskRecord, "turn" | "textOnly"> {
  keys: IdempotencyKeys;
  record: ReturnType<typeof recordSend>;
}

function createTask(send: SendRequest, admitted: Admitted, options: NewTaskOptions): Promise<Accepted> {
  const { engine } = send;
  const { runner } = engine;
  const { message } = send.request;
  const { keys, record } = options;
  const isOrdered = takesTurns(engine.agent);
  const prepared = admitted.skill.input && prepareInput(message, admitted.input);
  if (prepared) admitted.input = prepared.input;
  const accept: Transition = (task, now) => {
    const submitted = submit(task, now, message);
    return record(andThen(submitted, prepared?.store(submitted.task)), now);
  };
  const create = () => {
    const task = newTask(send, admitted, options);
    return isOrdered ? acceptInTurn(engine, task, accept, admitted) : runner.advance(task, accept, admitted);
  };
  const { quickSkills } = runner;
  // Optimistic: the idempotency keys are read only if claiming them conflicts.
  if (isOrdered || !quickSkills || !QuickSkills.covers(admitted)) return deduplicate(keys, create);
  // A handler that runs before its keys are claimed must know that they are free, and that they stay so.
  return keys.oneAtATime(async () => {
    if (!send.blocks || !quickSkills.has(admitted.skill) || engine.store.database.health?.trouble)
      return deduplicate(keys, create);
    const runFirst = () => runner.runThenStore(newTask(send, admitted, options), accept, admitted);
    return (await keys.findOriginal()) ?? deduplicate(keys, runFirst);
  });
}

/** The store would reject all but one of the turns that read the same place, so a burst of n would take n² tries. */
function acceptInTurn(engine: EngineContext, task: TaskRecord, accept: Transition, admitted: Admitted) {
  return engine.locks.hold([conversationId(engine, task)], async () => {
    const { turn, join } = await takeTurn(engine, task);
    return engine.runner.advance({ ...task, turn }, inSequence(accept, join) ?? accept, admitted);
  });
}

function registerWebhook({ engine, request, call }: SendRequest, work: Admitted | TaskRecord) {
  const config = request.configuration?.taskPushNotificationConfig;
  return config && engine.push.register(call.session, config, work, call.version);
}

async function continueTask(send: SendRequest, known: TaskRecord): Promise<Accepted> {
  const { engine, action, request, call } = send;
  const { message } = request;
  await engine.gate.admitFollowUp(call.session, action, known, message);
  if (message.contextId && message.contextId !== known.contextId)
    throw invalid("message.contextId", "is not the task's context");
  const skill = skillForTask(engine.agent, known);
  const keys = new IdempotencyKeys(engine, call, message, skill?.deduplicate);
  const record = recordSend(send, keys, await registerWebhook(send, known));
  const question = openQuestion(known);
  const answer: Transition = (task, now) => {
    const update =
      skill?.inbox && !question ? addToInbox(task, now, message) : applyFollowUp(task, now, message, known);
    checkTaskSize(task, message);
    return record(question ? update : countUnasked(update, message, engine.settings.limits.bodyBytes), now);
  };
  return deduplicate(keys, () => engine.runner.advance(known, answer));
}

/** Returns a function that adds the send's idempotency keys, audit record, credential and webhook to its update. */
function recordSend({ engine, action, call }: SendRequest, keys: IdempotencyKeys, webhook: Transition | undefined) {
  return (update: TaskUpdate, now: number): TaskUpdate => {
    const { task } = update;
    const changes = keys.claims({ holder: task.id, place: task.messages, at: now });
    const audit = [{ action, by: call.session, task: task.id, detail: { skill: task.skill } }];
    const audited = andThen(update, { task, changes, audit });
    const recorded = andThen(audited, engine.peers?.storeCallerCredential(task, call.session));
    return andThen(recorded, webhook?.(recorded.task, now));
  };
}

/** Runs `attempt`. If that fails because the send is a duplicate, returns the original's result. */
async function deduplicate(keys: IdempotencyKeys, attempt: () => Promise<Commit>): Promise<Accepted> {
  for (;;) {
    try {
      const commit = await attempt();
      return { task: commit.task, commit };
    } catch (error) {
      const tooLate = error instanceof A2AError && error.code === "UNSUPPORTED_OPERATION";
      if (!(error instanceof WriteConflict || tooLate)) throw error;
      const original = await keys.findOriginal();
      if (original) return original;
      if (tooLate) throw error;
    }
  }
}

function newTask(
  send: SendRequest,
  { skill, message }: Admitted,
  more: Pick<TaskRecord, "turn" | "textOnly">,
): TaskRecord {
  const { engine, action, call } = send;
  const { agent } = engine;
  const now = engine.clock.now();
  return {
    id: newId(),
    contextId: message.contextId ?? newId(),
    turn: more.turn,
    agent: agent.name,
    major: agent.major,
    startedOn: agent.version,
    skill: skill.id,
    effect: skill.effect,
    replayable: skill.replayable,
    principal: call.session,
    action,
    extensions: call.extensions.length > 0 ? call.extensions : undefined,
    textOnly: more.textOnly,
    createdAt: now,
    trace: call.trace,
    state: "TASK_STATE_SUBMITTED",
    updatedAt: now,
    version: 0,
    logSize: 0,
    events: 0,
    messages: 0,
    outputBytes: 0,
    epoch: 0,
  };
}
