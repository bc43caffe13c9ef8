import { hasArtifacts } from "../../client/content.js";
import { repeatsSafely } from "../../client/discovery/normalize.js";
import { ClientError } from "../../client/errors.js";
import { formsLoop, type HopChain } from "../../peers/chain.js";
import { isTransient, PeerError } from "../../peers/errors.js";
import { isTerminal } from "../../protocol/states.js";
import type { Message, Part, Task } from "../../protocol/types.js";
import type { CredentialWait } from "../../store/task-record.js";
import { pollDelay } from "../../timing/backoff.js";
import { retry } from "../../timing/retry.js";
import { credentialWaiting } from "../calls/credential.js";
import { EffectSuperseded } from "../calls/effect-record.js";
import { isoTime } from "../machine/update.js";
import type { PeerDependencies } from "../ports.js";
import { never } from "../run/halt.js";
import type { Run } from "../run/run.js";
import type { Waiting } from "../run/waits.js";
import { CALLER_CREDENTIAL, CALLER_CREDENTIAL_SLOT } from "./caller-credential.js";
import {
  concludeFromParts,
  concludeFromTask,
  isRetryable,
  type PeerFailure,
  SUPERSEDED,
  toFailure,
} from "./conclusions.js";
import { forwardAuthorization, forwardQuestion, type PollWait } from "./interruptions.js";
import { CredentialExpiredError, type PeerClient, PeerSession, type PeerSessionOptions } from "./peer-session.js";
import type { DelegationIntent, DelegationProgress, DelegationRecord } from "./record.js";
import { type PeerSendOptions, sendToPeer } from "./send.js";

export interface DelegationRequest extends PeerSessionOptions {
  skill: string | undefined;
  parts: Part[];
  timeout: number;
  /** The chain that led to this task. */
  upstream: HopChain;
}

/** How long to follow a peer's task in memory after sending it something. Then this task parks between polls. */
const FOLLOW_MS = 2000;
/** How long to keep resending a message that may have arrived, if the peer deduplicates messages. */
const RESEND_MS = 120_000;
/** How often and how long to retry a cancel at a peer that has side effects, before the outcome becomes unknown. */
const CANCEL_RETRY_MS = { every: 500, most: 30_000 };

const TIMED_OUT: PeerFailure = { code: "TIMED_OUT", problem: "did not finish by the deadline" };

/**
 * Drives one delegation from its recorded state to its end: sends the message, polls the peer's task, forwards its
 * questions, and cancels it if this task ends first. This task may park between any two of those steps.
 */
export class Delegation {
  private readonly session: PeerSession;
  /** Aborts when this task starts to end. */
  private readonly ending = new AbortController();
  private wake: (() => void) | undefined;

  constructor(
    private readonly run: Run,
    peers: PeerDependencies,
    private readonly record: DelegationRecord,
    private readonly request: DelegationRequest,
  ) {
    this.session = new PeerSession(run, peers, { ...request, chain: record.progress?.chain ?? request.chain });
  }

  async runToEnd(): Promise<void> {
    const { run, record } = this;
    const unsubscribe = run.onEnding(() => {
      this.ending.abort();
      this.wake?.();
    });
    try {
      while (!record.ended) {
        const isEnding = run.is("completing", "stopping");
        if (isEnding && !record.progress) return await never();
        const { inputs } = run.journal;
        // A run that diverged from its journal can still end, and must then cancel the peer's task.
        const pause =
          isEnding || run.is("running")
            ? await run.calls.perform("request", () => this.advance(), { begun: true })
            : undefined;
        const waits = run.is("running")
          ? (pause?.poll || pause?.need) && run.journal.inputs === inputs
          : !run.is("completing", "stopping");
        if (waits && !record.ended) await this.waitForNextPoll(pause ?? {});
      }
    } finally {
      unsubscribe();
    }
  }

  private async advance(): Promise<PollWait | undefined> {
    const { run, record } = this;
    const { progress } = record;
    const mustCancel =
      progress !== undefined && (run.is("completing", "stopping") || run.engine.clock.now() >= progress.deadline);
    try {
      if (mustCancel) return await this.cancelRemote(progress);
      return await (progress && record.remoteId !== undefined ? this.poll(progress, record.remoteId) : this.send());
    } catch (error) {
      if (error instanceof EffectSuperseded)
        return void (await record.conclude({ effect: "not_happened", failure: SUPERSEDED }));
      if (error instanceof CredentialExpiredError && !mustCancel) return { need: this.credentialWait() };
      if (!(error instanceof CredentialExpiredError || error instanceof PeerError || error instanceof ClientError))
        throw run.handleFailure(error);
      if (!mustCancel && !(error instanceof CredentialExpiredError)) return this.onError(error, progress !== undefined);
      return void (await record.conclude({ effect: "unknown", failure: TIMED_OUT }, error));
    }
  }

  private async send(): Promise<undefined> {
    const { run, record, request } = this;
    const { engine, task } = run;
    const { peer } = await this.session.connect();
    const self = { name: engine.agent.name, url: engine.publicUrl() };
    if (!record.progress && formsLoop(request.upstream, task.principal, self, peer)) {
      const failure: PeerFailure = { code: "NOT_PERMITTED", problem: "would make the chain of delegations a loop" };
      return void (await record.conclude({ effect: "not_happened", failure }));
    }
    const client = await this.session.open("send");
    const deduplicates = repeatsSafely(client.connected.peer.pin.card);
    if (!record.progress) {
      const deadline = Math.min(engine.clock.now() + request.timeout, task.deadline ?? Number.POSITIVE_INFINITY);
      await record.begin({ deadline, chain: request.chain, deduplicates });
    } else if (!(record.progress.deduplicates && deduplicates) && !record.state.harmless) {
      const failure: PeerFailure = {
        code: "PEER_UNAVAILABLE",
        problem: "may have received the message, and does not deduplicate",
      };
      return void (await record.conclude({ effect: "unknown", failure }));
    }
    await this.deliver(client, record.progress as DelegationProgress);
  }

  /** Sends the first message. Stores the peer's result, or else the id of the peer's task. */
  private async deliver(client: PeerClient, intent: DelegationIntent): Promise<Task | undefined> {
    const { run, record } = this;
    await run.confirmLease();
    const { task, message } = await this.sendMessage(client, this.message(intent), ({ id }) => {
      record.setRemoteTask(id);
      return record.saveProgress({ since: run.engine.clock.now() });
    });
    if (!task) await record.conclude(concludeFromParts(message?.parts ?? []));
    return record.ended ? undefined : task;
  }

  /** Sends the first message or an answer. Concludes the delegation if the peer's task has ended by then. */
  private async sendMessage(client: PeerClient, message: Message, onAccepted: PeerSendOptions["onAccepted"]) {
    const { run, record } = this;
    const { deadline } = record.progress as DelegationProgress;
    const sent = await sendToPeer(client, message, { run, deadline, ending: this.ending.signal, onAccepted });
    const { task } = sent;
    if (task && isTerminal(task.status.state)) {
      record.setRemoteTask(task.id);
      await record.conclude(concludeFromTask(task));
    } else if (hasArtifacts(task)) await record.saveProgress({ hadArtifacts: true });
    return sent;
  }

  /** Builds the first message. Its id is the effect's key, so every attempt sends the same message. */
  private message({ deadline, chain }: DelegationIntent): Message {
    const { skill, parts } = this.request;
    const legate = { deadline: isoTime(deadline), ...chain };
    const metadata = { ...(skill !== undefined && { skillId: skill }), legate };
    return { messageId: this.record.state.key, role: "ROLE_USER", parts, metadata };
  }

  private async poll({ since, deadline, hadArtifacts }: DelegationProgress, id: string): Promise<PollWait | undefined> {
    const { run, record, session } = this;
    const client = await session.open("read");
    const timeout = Math.min(since + FOLLOW_MS, deadline) - run.engine.clock.now();
    const { signal } = this.ending;
    const task = await (timeout > 0
      ? client.follow(id, { timeout, signal, hadArtifacts })
      : client.get(id, hadArtifacts));
    if (task && isTerminal(task.status.state)) return void (await record.conclude(concludeFromTask(task)));
    if (!task || run.is("completing", "stopping")) return { poll: {} };
    const interruption = { run, record, session, peer: this.request.peer, task };
    if (task.status.state === "TASK_STATE_INPUT_REQUIRED")
      return forwardQuestion(interruption, this.sendMessage.bind(this));
    return task.status.state === "TASK_STATE_AUTH_REQUIRED" ? forwardAuthorization(interruption) : { poll: {} };
  }

  /** An ending task cannot park, so it retries the cancel in memory in case the peer is restarting. */
  private cancelRemote(progress: DelegationProgress): Promise<undefined> {
    const until = Date.now() + (this.record.state.harmless ? 0 : CANCEL_RETRY_MS.most);
    const attempt = async (retries: number) => {
      if (retries > 0) await this.run.confirmLease();
      return this.cancelOnce(progress);
    };
    return retry(attempt, { when: isTransient, delay: () => CANCEL_RETRY_MS.every, until });
  }

  /** Cancels the peer's task, and records whether that task had any effect. */
  private async cancelOnce(progress: DelegationProgress): Promise<undefined> {
    const { record } = this;
    const client = await this.session.open("cancel");
    const id = record.remoteId ?? (progress.deduplicates ? (await this.findLostTask(client, progress))?.id : undefined);
    if (record.ended) return;
    const found = id === undefined ? undefined : concludeFromTask(await client.cancel(id));
    await record.conclude(found?.parts ? found : { effect: found?.effect ?? "unknown", failure: TIMED_OUT });
  }

  /**
   * Finds the peer's task after an interrupted send, without starting new work. It resends the message with an expired
   * deadline. If the original never arrived, this copy claims the message id and ends without running. If the original
   * did arrive, the peer reports ID_REUSED, and resending the original returns its task.
   */
  private findLostTask(client: PeerClient, intent: DelegationIntent): Promise<Task | undefined> {
    return this.deliver(client, { ...intent, deadline: 0 }).catch((error) => {
      if (error instanceof ClientError && error.metadata.cause === "ID_REUSED") return this.deliver(client, intent);
      throw error;
    });
  }

  /** Polls again or concludes after a failed request. `begun` means that an earlier request may have arrived. */
  private async onError(error: PeerError | ClientError, begun: boolean): Promise<PollWait | undefined> {
    const { run, record } = this;
    const { progress } = record;
    const mayHaveArrived = begun || (error instanceof ClientError && error.delivery === "unknown");
    if (error instanceof ClientError && !error.fromAgent) this.session.invalidateCard();
    if (progress && mayHaveArrived && (isRetryable(error) || this.session.expiredInTransit(error))) {
      const repeats = progress.deduplicates && run.engine.clock.now() < progress.since + RESEND_MS;
      if (record.remoteId || repeats) return { poll: {} };
    }
    // Best-effort cancel of the remote task.
    const id = record.remoteId;
    if (id !== undefined)
      await this.session
        .open("cancel")
        .then((client) => client.requestCancel(id))
        .catch(() => {});
    await record.conclude({ effect: mayHaveArrived ? "unknown" : "not_happened", failure: toFailure(error) }, error);
  }

  private credentialWait(): Waiting {
    const prompt = "The credential for this task is no longer valid. Its owner must supply a fresh one to continue.";
    const wait: CredentialWait = { kind: "credential", name: CALLER_CREDENTIAL, scopes: [] };
    return credentialWaiting(this.run, CALLER_CREDENTIAL_SLOT, wait, prompt);
  }

  /** Resolves when the next poll is due or this task starts to end. Never resolves if the task parks first. */
  private waitForNextPoll({ poll, need }: PollWait): Promise<void> {
    const { engine, waits } = this.run;
    const now = engine.clock.now();
    const { since = now, deadline = Number.POSITIVE_INFINITY } = this.record.progress ?? {};
    const until = poll ? Math.min(now + pollDelay(now - since), deadline) : deadline;
    const { statusHash = "", ...shown } = poll ?? {};
    const waitings: Waiting[] = need ? [need] : [];
    const slot = `poll:${statusHash}:${this.record.state.name}`;
    if (Number.isFinite(until)) waitings.push({ wait: { kind: "time", slot, until, polls: true }, ...shown });
    return new Promise<void>((wake) => {
      this.wake = wake;
      void waits.wait(undefined, ...waitings).then(wake);
    });
  }
}
