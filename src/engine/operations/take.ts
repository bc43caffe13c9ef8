/** Accepts a message for both send operations: as a new task, as a follow-up to a task, or for a reply. */
import { skillForTask } from "../../agent/versions.js";
import type { Admitted } from "../../gate/gate.js";
import { readsOnlyText } from "../../gate/modes.js";
import { withDataAsText } from "../../protocol/artifacts.js";
import { A2AError, invalid } from "../../protocol/errors.js";
import type { Message, SendMessageRequest } from "../../protocol/types.js";
import { newId } from "../../store/ids.js";
import type { TaskRecord } from "../../store/task-record.js";
import { nextTurn } from "../../store/turns.js";
import { keepInput } from "../checked.js";
import type { EngineContext } from "../context.js";
import { type Commit, Refused } from "../ledger.js";
import { followUp, openQuestion, submit } from "../machine/inputs.js";
import { andThen, type Step, type Transition } from "../machine/step.js";
import type { Call } from "../service.js";
import { checkTaskSize, countUnasked, findAnsweredTask } from "./follow-up.js";
import { ownTask } from "./own-task.js";
import { reply } from "./reply.js";
import { Retry } from "./retries.js";

/** `commit` is absent if the request was a duplicate and so changed nothing. */
export type Taken = { task: TaskRecord; commit?: Commit; reply?: undefined } | { reply: Message };

/** One send request. `action` is its operation's name in policy and in the audit log. */
interface Send {
  engine: EngineContext;
  action: string;
  request: SendMessageRequest;
  call: Call;
}

export async function take(send: Send): Promise<Taken> {
  const { engine, action, request, call } = send;
  const { gate, runner } = engine;
  const { message } = request;
  const { session } = call;
  if (message.role !== "ROLE_USER") throw invalid("message.role", "must be ROLE_USER in a message to an agent");
  const referenced = message.referenceTaskIds ?? [];
  for (const id of referenced) gate.checkScopes(session.caller, await ownTask(engine, session, id));
  const { contextId } = message;
  let { taskId } = message;
  if (!taskId && contextId && engine.agent.conversation?.answersByContext)
    taskId = await findAnsweredTask(engine, call, message, contextId);
  if (taskId) return continueTask(send, await ownTask(engine, session, taskId));

  const admitting = gate.admit(session, action, request);
  const admitted = admitting instanceof Promise ? await admitting : admitting;
  const retry = new Retry(engine, call, message, admitted.skill.deduplicate);
  const registering = admitted.skill.reply ? undefined : webhookOf(send, admitted);
  const record = recordSend(send, retry, registering && (await registering));

  const counting = gate.reserve(session, admitted);
  const full = counting && (await counting);
  const textOnly = readsOnlyText(request.configuration?.acceptedOutputModes) || undefined;
  const shown = (sent: Taken) => (textOnly && sent.reply ? { reply: withDataAsText(sent.reply) } : sent);
  // A duplicate of an accepted send needs no quota, so it succeeds even when the quota is full.
  if (full) return shown((await retry.earlier()) ?? (await Promise.reject(full)));
  const conversation = contextId && { agent: engine.agent.name, owner: session.owner, contextId };
  const turn = conversation ? await nextTurn(engine.store.database, conversation) : undefined;
  if (admitted.skill.reply) return shown(await reply(engine, admitted, { action, call, retry, turn }));
  const kept = admitted.skill.input && keepInput(message, admitted.input);
  if (kept) admitted.input = kept.input;
  const accept: Transition = (task, now) => {
    const submitted = submit(task, now, message);
    return record(andThen(submitted, kept?.keep(submitted.task)), now);
  };
  const create = () => runner.advance(newTask(send, admitted, { turn, textOnly }), accept, admitted);
  // Optimistic: the idempotency keys are read only if claiming them conflicts.
  return withRetries(retry, create);
}

function webhookOf({ engine, request, call }: Send, work: Admitted | TaskRecord) {
  const config = request.configuration?.taskPushNotificationConfig;
  return config && engine.push.register(call.session, config, work, call.version);
}

async function continueTask(send: Send, known: TaskRecord): Promise<Taken> {
  const { engine, action, request, call } = send;
  const { message } = request;
  await engine.gate.admitFollowUp(call.session, action, known, message);
  if (message.contextId && message.contextId !== known.contextId)
    throw invalid("message.contextId", "is not the task's context");
  const retry = new Retry(engine, call, message, skillForTask(engine.agent, known)?.deduplicate);
  const record = recordSend(send, retry, await webhookOf(send, known));
  const question = openQuestion(known);
  const answer: Transition = (task, now) => {
    const step = followUp(task, now, message, known);
    checkTaskSize(task, message);
    return record(question ? step : countUnasked(step, message, engine.settings.limits.bodyBytes), now);
  };
  return withRetries(retry, () => engine.runner.advance(known, answer));
}

/** Returns a function that adds the send's idempotency keys, audit record, credential and webhook to its update. */
function recordSend({ engine, action, call }: Send, retry: Retry, webhook: Transition | undefined) {
  return (step: Step, now: number): Step => {
    const { task } = step;
    const changes = retry.claims({ holder: task.id, place: task.messages, at: now });
    const audit = [{ action, by: call.session, task: task.id, detail: { skill: task.skill } }];
    const audited = andThen(step, { task, changes, audit });
    const recorded = andThen(audited, engine.peers?.entrust(task, call.session));
    return andThen(recorded, webhook?.(recorded.task, now));
  };
}

/** Runs `attempt`. If that fails because the send is a duplicate, returns the original's result. */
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

function newTask(send: Send, { skill, message }: Admitted, more: Pick<TaskRecord, "turn" | "textOnly">): TaskRecord {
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
