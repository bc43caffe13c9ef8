/** The SendMessage and SendStreamingMessage operations: accept the message, then wait for its task or stream it. */
import { A2AError } from "../../protocol/errors.js";
import { OPERATIONS } from "../../protocol/operations.js";
import { isInterrupted, isTerminal } from "../../protocol/states.js";
import type { Message, SendMessageRequest, TaskState } from "../../protocol/types.js";
import type { TaskRecord } from "../../store/task-record.js";
import type { EngineContext } from "../context.js";
import { estimateBytes } from "../machine/parsed-bytes.js";
import type { CallContext, EventStream } from "../service.js";
import { startAfter, startNew, startNow } from "../watch/stream-start.js";
import { waitFor } from "../watch/wait-for.js";
import { toWireTask } from "../wire-task.js";
import { acceptMessage } from "./accept.js";
import { readOwnedWireTask } from "./owned-task.js";

const isEndedOrInterrupted = ({ state }: TaskRecord) => isTerminal(state) || isInterrupted(state);
const atOnce = () => true;
/** A send that waited longer than this rechecks its credential. A revocation takes about this long to reach a node. */
const RECHECK_MS = 1000;

/** Reserves memory before the first `await`, so that concurrent large messages cannot all pass the limit. */
const reserveMemory = ({ memory }: EngineContext, { message }: SendMessageRequest, { session }: CallContext) =>
  memory.reserveSend(session, estimateBytes(message));

export async function sendMessage(engine: EngineContext, request: SendMessageRequest, call: CallContext) {
  const release = reserveMemory(engine, request, call);
  try {
    return await sendAndWait(engine, request, call);
  } finally {
    release?.();
  }
}

export async function sendStreamingMessage(engine: EngineContext, request: SendMessageRequest, call: CallContext) {
  const release = reserveMemory(engine, request, call);
  try {
    const stream = await engine.streams.reserve(call.session, () => sendAndFollow(engine, request, call));
    return release ? releaseOnEnd(stream, release) : stream;
  } catch (error) {
    release?.();
    throw error;
  }
}

async function sendAndWait(engine: EngineContext, request: SendMessageRequest, call: CallContext) {
  const { historyLength, returnImmediately } = request.configuration ?? {};
  const { action } = OPERATIONS.SendMessage;
  const accepted = await acceptMessage({ engine, action, request, call, blocks: !returnImmediately });
  if (accepted.reply) return { message: accepted.reply };
  const options = { until: returnImmediately ? atOnce : isEndedOrInterrupted, onLeave: call.onLeave };
  const since = performance.now();
  const { task, entries } = await waitFor(engine.watchers, accepted.commit ?? accepted.task, options);
  // A credential that expired during the wait still gets its response. A revoked one does not.
  if (performance.now() - since > RECHECK_MS && !(await engine.gate.isActive(call.session)))
    throw new A2AError("UNAUTHENTICATED", "The credential was revoked while the task ran");
  if (!entries) return { task: await readOwnedWireTask(engine, task, historyLength) };
  return { task: toWireTask(task, entries, historyLength, engine.files) };
}

/** In AUTH_REQUIRED the stream stays open, since what the task waits for arrives out of band. */
const endsSend = (state: TaskState) => isTerminal(state) || state === "TASK_STATE_INPUT_REQUIRED";

async function sendAndFollow(engine: EngineContext, request: SendMessageRequest, call: CallContext) {
  const { store, streams } = engine;
  const accepted = await acceptMessage({ engine, action: OPERATIONS.SendStreamingMessage.action, request, call });
  if (accepted.reply) return singleMessageStream(accepted.reply);
  const { task, commit } = accepted;
  const historyLength = request.configuration?.historyLength;
  if (commit?.from === 0) return streams.follow(call.session, startNew(commit, historyLength), endsSend);
  const { lastEventId } = call;
  const resumes = !commit && lastEventId !== undefined;
  const start = resumes ? startAfter(store, task, lastEventId) : startNow(store, task, historyLength);
  return streams.follow(call.session, await start, endsSend);
}

function singleMessageStream(message: Message): EventStream {
  const batches = [[{ response: { message } }]];
  return { position: 0, next: async () => batches.pop(), close() {} };
}

/** Wraps a stream so that `release` is called when it ends, fails or is closed. */
function releaseOnEnd(stream: EventStream, release: () => void): EventStream {
  return {
    position: stream.position,
    async next() {
      const events = await stream.next().catch((error) => {
        release();
        throw error;
      });
      if (!events) release();
      return events;
    },
    close() {
      release();
      stream.close();
    },
  };
}
