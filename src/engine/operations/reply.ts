/** Runs a `reply` skill, which answers with a Message and creates no task. */
import { FileRefused } from "../../agent/file-refused.js";
import type { Admitted } from "../../gate/gate.js";
import { A2AError } from "../../protocol/errors.js";
import type { Message } from "../../protocol/types.js";
import { IN_REPLY } from "../../store/claims.js";
import { erasedSince } from "../../store/erasures.js";
import { newId } from "../../store/ids.js";
import type { EngineContext } from "../context.js";
import { HandlerRequest } from "../handler-request.js";
import { LazySignal } from "../run/signal.js";
import type { CallContext } from "../service.js";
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
  const answer = await runHandler(engine, admitted, send);
  if (performance.now() - since > ERASURE_WAIT_MS && (await erasedSince(store.database, engine.secret, session, began)))
    return { reply: answer };
  const at = clock.now();
  const changes = [
    ...keys.claims({ holder: answer.messageId, place: IN_REPLY, at }),
    store.replies.add(session, { skill: skill.id, at, message, answer, turn }),
  ];
  const audit = [{ action, by: session, detail: { skill: skill.id } }];
  // Concurrent duplicates may each run the handler, which is read-only. All return the first answer that was stored.
  while (!earlier && (await store.commits.commit(changes, audit))) earlier = await keys.findOriginal();
  return earlier ?? { reply: answer };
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
    return { messageId: newId(), contextId, role: "ROLE_AGENT", parts } satisfies Message;
  } catch (cause) {
    if (cause instanceof FileRefused) throw new A2AError("INVALID_PARAMS", cause.message);
    // Always wrapped: if the handler threw an A2AError, the binding would show its message to the caller.
    throw new Error(`The reply of the skill ${skill.id} failed`, { cause });
  } finally {
    clearTimeout(timer);
  }
}
