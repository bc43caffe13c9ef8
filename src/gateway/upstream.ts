/** The Remote for a guarded agent, which is called over the network through its entry in the peer registry. */
import type { Credentials } from "../client/credentials/credentials.js";
import { ClientError } from "../client/errors.js";
import { TaskStream } from "../client/task-stream.js";
import { retryDelay } from "../client/time.js";
import type { Egress } from "../egress/index.js";
import { isUnavailable } from "../engine/errors.js";
import type { Run } from "../engine/run/run.js";
import { isUnreachable, PeerError } from "../peers/errors.js";
import type { PinnedPeer } from "../peers/peer-store.js";
import type { ConnectedPeer, PeerRegistry } from "../peers/registry.js";
import type { Message, Part, SendMessageRequest, StreamResponse, TaskState } from "../protocol/types.js";
import type { Bytes } from "../store/blobs/backend.js";
import { retry } from "../timing/retry.js";
import { redactAddresses } from "./addresses.js";
import { mintedCredentials } from "./credentials.js";
import { download, inlineFiles } from "./files.js";
import { RelayError, type Remote, type RemoteEvents, type SendContext, UndeliveredError } from "./relay/remote.js";

export interface UpstreamOptions {
  name: string;
  registry: PeerRegistry;
  egress: Egress;
  /** The maximum total size of the files that are inlined into one message. */
  inlineBytes: number;
}

/** How long to retry an unreachable agent that already has a task from this gateway. */
const RECONNECT_MS = 60_000;
const CANCEL_MS = 5000;

const isQuestion = (state: TaskState) => state === "TASK_STATE_INPUT_REQUIRED";

export class Upstream implements Remote {
  private connected: ConnectedPeer | undefined;
  private credentials: Credentials | undefined;

  constructor(
    private readonly run: Run,
    private readonly options: UpstreamOptions,
  ) {}

  /** A Legate agent keeps working when its stream closes, and the stream can be resumed. */
  get needsStream(): boolean {
    const client = this.connected?.client;
    return client?.streams === true && !client.repeatsSafely;
  }

  async withFiles(message: Message, signal: AbortSignal): Promise<Message> {
    const { name, registry, egress, inlineBytes } = this.options;
    const peer = (await this.run.hold(() => registry.get(name))) as PinnedPeer;
    return { ...message, parts: await inlineFiles(this.run, message.parts, { peer, egress, inlineBytes, signal }) };
  }

  send(message: Message, { signal }: SendContext): RemoteEvents {
    // Only answers are retried, so that a short outage does not fail a task that has waited days for one.
    return message.taskId === undefined ? this.attempt(message, signal) : this.sendWithRetries(message, signal);
  }

  private async *sendWithRetries(message: Message, signal: AbortSignal): RemoteEvents {
    const until = Date.now() + RECONNECT_MS;
    const when = (error: unknown) => error instanceof UndeliveredError && isUnreachable(error.cause);
    const open = async () => {
      const events = this.attempt(message, signal);
      return { events, first: await events.next() };
    };
    const { events, first } = await retry(open, { when, delay: retryDelay, until, signal });
    try {
      if (!first.done) yield first.value;
      yield* events;
    } finally {
      await events.return();
    }
  }

  private async *attempt(message: Message, signal: AbortSignal): AsyncGenerator<StreamResponse, void> {
    const { client, peer } = await this.connectThroughOutage(signal).catch((cause) => {
      throw new UndeliveredError(this.explain(cause), { cause });
    });
    // The task may have been stopped while the card was being fetched.
    if (this.run.stopping || this.run.hasLeft) throw new UndeliveredError("The task was stopped");
    const { agent } = this.run.engine;
    const { skill } = this.run.task;
    // An agent that has dropped the skill would pick another one, which the gate has not authorized.
    if (!agent.upstream?.skills && !peer.pin.card.skills.some(({ id }) => id === skill))
      throw new UndeliveredError(`The agent no longer has the skill ${skill}`);
    // Get a new task's id at once when polling. Block on an answer, or a poll could still show the old question.
    const polled = !client.streams && message.taskId === undefined;
    const configuration = { returnImmediately: polled || undefined, historyLength: 0 };
    try {
      const stream = this.stream(client, { message, configuration }, signal);
      // A Message may arrive in chunks, so it is yielded only when the stream ends.
      for await (const event of stream) if (stream.task) yield redactFailure(peer, event);
      if (!stream.task) yield { message: (await stream.result()).message };
    } catch (cause) {
      const mayHaveArrived = !(cause instanceof ClientError) || cause.delivery === "unknown";
      throw new (mayHaveArrived ? RelayError : UndeliveredError)(this.explain(cause), { cause });
    }
  }

  async *attach(taskId: string, signal: AbortSignal): RemoteEvents {
    try {
      const { client, peer } = await this.reconnect(signal);
      for await (const event of this.stream(client, taskId, signal)) yield redactFailure(peer, event);
    } catch (cause) {
      throw new RelayError(this.explain(cause), { cause });
    }
  }

  async repeatsSafely(signal: AbortSignal): Promise<boolean> {
    return (await this.reconnect(signal)).client.repeatsSafely;
  }

  async cancel(taskId: string): Promise<void> {
    const { engine, task } = this.run;
    const connected = await this.connect();
    const credentials = mintedCredentials(this.run, connected, ["legate.cancel"]);
    const options = { credentials, headers: engine.trace?.headers(), extensions: task.extensions, timeout: CANCEL_MS };
    await connected.client.cancel(taskId, options).catch((error) => {
      if (error.code !== "TASK_NOT_CANCELABLE" && error.code !== "TASK_NOT_FOUND") throw error;
    });
  }

  download({ url = "" }: Part, signal: AbortSignal): Bytes | undefined {
    const { connected, credentials, options, run } = this;
    return connected && download(run, url, { connected, credentials, egress: options.egress, signal });
  }

  private explain(error: unknown): string {
    return this.connected ? redactAddresses(this.connected.peer, explain(error)) : explain(error);
  }

  private stream(client: ConnectedPeer["client"], start: SendMessageRequest | string, signal: AbortSignal): TaskStream {
    const { engine, task } = this.run;
    // The run enforces the deadline, by aborting the signal.
    const timing = { signal, deadline: Infinity, reconnectFor: RECONNECT_MS };
    const options = {
      ...timing,
      credentials: this.credentials,
      headers: engine.trace?.headers(),
      extensions: task.extensions,
      // An event takes more room on the wire than its content counts as output.
      maxStreamBytes: 4 * engine.settings.limits.outputBytes,
    };
    return new TaskStream(client, { start, stopsAt: isQuestion, options, hadArtifacts: task.outputBytes > 0 });
  }

  private async connect(): Promise<ConnectedPeer> {
    this.connected = await this.options.registry.connect(this.options.name);
    this.credentials ??= mintedCredentials(this.run, this.connected);
    return this.connected;
  }

  /** The peer's status is in the store, and an outage of the store must not fail the task. */
  private connectThroughOutage(signal: AbortSignal): Promise<ConnectedPeer> {
    return retry(() => this.connect(), { when: isUnavailable, delay: retryDelay, signal });
  }

  /** Retries the connection, because after a restart the gateway may be up before the agent is. */
  private reconnect(signal: AbortSignal): Promise<ConnectedPeer> {
    const until = Date.now() + RECONNECT_MS;
    return retry(() => this.connectThroughOutage(signal), { when: isUnreachable, delay: retryDelay, until, signal });
  }
}

/** Redacts the agent's address from a failed status, where the official SDKs include the exception's text. */
function redactFailure(peer: PinnedPeer, event: StreamResponse): StreamResponse {
  const status = (event.task ?? event.statusUpdate)?.status;
  if (status?.state !== "TASK_STATE_FAILED") return event;
  for (const part of status.message?.parts ?? []) if (part.text) part.text = redactAddresses(peer, part.text);
  return event;
}

const SET_AUTH = "set the peer's auth (--auth)";
const SET_ENDPOINT = "set the peer's endpoint (--endpoint)";
const STOP_STREAMING = "set the peer's streaming to false (--no-streaming)";

/** The errors that a change to the peer's settings can fix. */
const REMEDIES: Partial<Record<ClientError["code"], string>> = {
  UNAUTHENTICATED: SET_AUTH,
  PERMISSION_DENIED: SET_AUTH,
  NOT_FOUND: SET_ENDPOINT,
  REDIRECTED: SET_ENDPOINT,
  INCOMPLETE_ANSWER: STOP_STREAMING,
  STREAM_ENDED: STOP_STREAMING,
  TOO_LARGE: "raise the peer's maxBytes (--max-bytes)",
};

/** Describes an error for the caller. The agent's own text is included only if it rejected the message as invalid. */
function explain(error: unknown): string {
  if (isUnreachable(error)) return "The agent could not be reached";
  if (error instanceof PeerError) return "The agent cannot be used until an operator has reviewed it";
  if (!(error instanceof ClientError)) return "The agent failed";
  const { code, delivery, fromAgent, message, taskId } = error;
  if (delivery === "refused" && (code === "INVALID_PARAMS" || code === "CONTENT_TYPE_NOT_SUPPORTED"))
    return `The agent refused the message: ${message}`;
  if (code === "TASK_NOT_FOUND" && taskId) return "The agent has lost the task";
  const problem = fromAgent
    ? `The agent answered with the error ${code}`
    : `The agent's answer was not usable: ${code}`;
  const isStreamTooLarge = code === "TOO_LARGE" && message.includes("maxStreamBytes");
  const remedy = isStreamTooLarge ? "raise limits.outputBytes" : REMEDIES[code];
  return remedy ? `${problem}. The gateway's operator can ${remedy}` : problem;
}
