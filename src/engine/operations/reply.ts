/** Runs a `reply` skill, which answers with a Message and creates no task. */
import { FileRefused } from "../../agent/file-refused.js";
import type { Admitted } from "../../gate/gate.js";
import type { Session } from "../../gate/session.js";
import { A2AError } from "../../protocol/errors.js";
import type { Message } from "../../protocol/types.js";
import { IN_REPLY } from "../../store/claims.js";
import { erasedSince } from "../../store/erasures.js";
import { addFailedReply } from "../../store/failed-replies.js";
import { newId } from "../../store/ids.js";
import type { EngineContext } from "../context.js";
import { ReplyFailure } from "../errors.js";
import { HandlerRequest } from "../handler-request.js";
import { LazySignal } from "../run/signal.js";
import type { CallContext } from "../service.js";
import { reportError } from "../values/error-report.js";
import { toParts, validateOutput } from "../values/parts.js";
import type { IdempotencyKeys, OriginalResult } from "./idempotency.js";

/** A reply is a single event, and clients accept at most 4 MiB in one. */
const MAX_BYTES = 4 * 1024 * 1024 - 4096;

/** An erasure waits this long for replies in flight. A slower reply checks for an erasure before it is stored. */
const ERASURE_WAIT_MS = 100;

interface ReplyRequest {
  action: string;
  call: CallContext;
  keys: IdempotencyKeys;
  turn: number | undefined;
}

export async function reply(engine: EngineContext, admitted: Admitted, send: ReplyRequest): Promise<OriginalResult> {
  const { action, call, keys, turn } = send;
  const { clock, store } = engine;
  const { skill, message } = admitted;
  const { session } = call;
  let earlier = await keys.findOriginal();
  if (earlier) return earlier;

  const [began, since] = [Date.now(), performance.now()];
  const isSlow = () => performance.now() - since > ERASURE_WAIT_MS;
  const wasErased = () => erasedSince(store.database, engine.secret, session, began);
  const { answer, state } = await runHandler(engine, admitted, send).catch(async (error) => {
    if (error instanceof ReplyFailure && !(isSlow() && (await wasErased()))) await storeFailure(engine, session, error);
    throw error;
  });
  if (isSlow() && (await wasErased())) return { reply: answer };
  const at = clock.now();
  const changes = [
    ...keys.claims({ holder: answer.messageId, place: IN_REPLY, at }),
    store.replies.add(session, { skill: skill.id, at, message, answer, turn }),
  ];
  const audit = [{ action, by: session, detail: { skill: skill.id } }];
  // Concurrent duplicates may each run the handler, which is read-only. All return the first answer that was stored.
  const commit = () =>
    state
      ? state.withLock(async () => store.commits.commit([...changes, await state.toChange()], audit))
      : store.commits.commit(changes, audit);
  while (!earlier && (await commit())) earlier = await keys.findOriginal();
  return earlier ?? { reply: answer };
}

/** The reply's own error is the one to report, even if it cannot be stored. */
async function storeFailure({ agent, clock, log, store }: EngineContext, by: Session, failure: ReplyFailure) {
  const { errorId: id, skill, cause } = failure;
  const row = addFailedReply(by, { id, agent: agent.name, skill, at: clock.now(), error: reportError(cause) });
  await store.commits.commit([row]).catch((err) => log.warn({ err, errorId: id }, "could not store a reply's error"));
}

async function runHandler(engine: EngineContext, admitted: Admitted, { call, turn }: ReplyRequest) {
  const { skill, message, input } = admitted;
  const contextId = message.contextId ?? newId();
  const place = { skill: skill.id, principal: call.session, contextId, turn, extensions: call.extensions };
  const cancellation = new LazySignal();
  const timeout = skill.timeout ?? engine.settings.deadlines.running;
  let timer: NodeJS.Timeout | undefined;
  const timedOut = new Promise<never>((_, reject) => {
    const expire = () => {
      reject(new Error(`The handler ran past its deadline of ${timeout} ms`));
      cancellation.abort();
    };
    timer = setTimeout(expire, Math.min(timeout, 2 ** 31 - 1)).unref();
  });
  try {
    const request = new HandlerRequest(engine, place, { ...message, contextId }, cancellation);
    const returned = await Promise.race([skill.reply?.(input, request), timedOut]);
    const output = await validateOutput(skill, returned);
    const parts = await toParts(output === undefined ? "" : output);
    if (Buffer.byteLength(JSON.stringify(parts)) > MAX_BYTES)
      throw new Error("A reply holds 4 MiB at most. Use run, and an artifact");
    const answer = { messageId: newId(), contextId, role: "ROLE_AGENT", parts } satisfies Message;
    return { answer, state: HandlerRequest.updatedState(request) };
  } catch (cause) {
    if (cause instanceof FileRefused) throw new A2AError("INVALID_PARAMS", cause.message);
    // Always wrapped: if the handler threw an A2AError, the binding would show its message to the caller.
    throw new ReplyFailure(skill.id, cause);
  } finally {
    clearTimeout(timer);
  }
}
