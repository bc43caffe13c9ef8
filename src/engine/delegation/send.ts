/**
 * Sends a message to a peer. A Legate peer stores all its output, so it is polled. Any other peer is streamed if
 * possible, because the official SDKs report a handler's exception or a final Message only on the stream.
 */
import { ClientError } from "../../client/errors.js";
import { isTerminal } from "../../protocol/states.js";
import type { Message, SendMessageResponse, Task } from "../../protocol/types.js";
import type { Run } from "../run/run.js";
import { type PeerClient, REQUEST_MS } from "./peer-session.js";

export interface PeerSendOptions {
  run: Run;
  /** When the delegation times out. */
  deadline: number;
  /** Aborts when this task starts to end. */
  ending: AbortSignal;
  /** Called once the peer has returned a task that is still running. */
  onAccepted(task: Task): Promise<void>;
}

/** Some agents cancel a task when its stream closes, so it stays open this long. Meanwhile this task cannot park. */
const KEEP_OPEN_MS = 5 * 60_000;
/** How long a broken stream is retried before the task parks between polls. */
const RECONNECT_MS = 2000;

/** Returns the peer's Message, or the latest state of its task. */
export async function sendToPeer(
  peer: PeerClient,
  message: Message,
  options: PeerSendOptions,
): Promise<SendMessageResponse> {
  if (peer.client.streams && !peer.client.repeatsSafely) return sendStreaming(peer, message, options);
  const answer = await peer.send(message);
  if (answer.task && !isTerminal(answer.task.status.state)) await options.onAccepted(answer.task);
  return answer;
}

async function sendStreaming(peer: PeerClient, message: Message, options: PeerSendOptions) {
  const { run, deadline, ending, onAccepted } = options;
  const stop = new AbortController();
  const readOptions = { signal: stop.signal, timeout: Number.POSITIVE_INFINITY, reconnectFor: RECONNECT_MS };
  const stream = peer.read({ message, configuration: { historyLength: 0 } }, { options: readOptions });
  let [accepted, closing] = [false, false];
  // Without its id, the peer's task could not be found again, so wait for the id before closing the stream.
  const closeStream = () => {
    closing = true;
    clearTimeout(timer);
    if (stream.task) stop.abort();
    else timer = setTimeout(() => stop.abort(), REQUEST_MS);
  };
  const keepOpenMs = Math.min(KEEP_OPEN_MS, deadline - run.engine.clock.now(), run.deadline.remaining / 2);
  let timer = setTimeout(closeStream, keepOpenMs);
  ending.addEventListener("abort", closeStream);
  if (ending.aborted) closeStream();
  try {
    for await (const _ of stream) {
      const { task } = stream;
      if (!task || isTerminal(task.status.state)) continue;
      if (!accepted) await onAccepted(task);
      accepted = true;
      if (closing || run.hasLeft) return { task };
    }
    return await stream.result();
  } catch (error) {
    // The task's id is stored, so polling takes over and handles any continuing outage.
    if (accepted && error instanceof ClientError && (error.transient || stop.signal.aborted))
      return { task: stream.task };
    throw error;
  } finally {
    clearTimeout(timer);
    ending.removeEventListener("abort", closeStream);
  }
}
