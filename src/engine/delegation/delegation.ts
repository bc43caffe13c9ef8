import { hasArtifacts } from "../../client/content.js";
import { repeatsSafely } from "../../client/discovery/normalize.js";
import { ClientError } from "../../client/errors.js";
import { type Chain, loops } from "../../peers/chain.js";
import { isTransient, PeerError } from "../../peers/errors.js";
import { isTerminal } from "../../protocol/states.js";
import type { Message, Part, Task } from "../../protocol/types.js";
import type { CredentialWait } from "../../store/task-record.js";
import { pollDelay } from "../../timing/backoff.js";
import { retry } from "../../timing/retry.js";
import { credentialWaiting } from "../calls/credential.js";
import { isoTime } from "../machine/step.js";
import type { PeerHooks } from "../ports.js";
import { never } from "../run/halt.js";
import type { Run } from "../run/run.js";
import type { Waiting } from "../run/waits.js";
import { AUTHORITY, AUTHORITY_SLOT } from "./authority.js";
import { type Pause, passAuthorization, passQuestion } from "./interruptions.js";
import { Lapsed, Line, type OpenLine, type Terms } from "./line.js";
import type { DelegationRecord, Intent, Progress } from "./progress.js";
import { type SendOptions, sendToPeer } from "./send.js";
import { answered, conclusionOf, type Failure, failureOf, mayPass } from "./verdicts.js";

export interface Assignment extends Terms {
  skill: string | undefined;
  parts: Part[];
  timeout: number;
  /** The chain that led to this task. */
  upstream: Chain;
}

/** How long to follow a peer's task in memory after sending it something. Then this task parks between polls. */
const FOLLOW_MS = 2000;
/** How long to keep resending a message that may have arrived, if the peer deduplicates messages. */
const DOUBT_MS = 120_000;
/** How often and how long to retry a cancel at a peer that has side effects, before the outcome becomes unknown. */
const RECALL_MS = { every: 500, most: 30_000 };

const TIMED_OUT: Failure = { code: "TIMED_OUT", problem: "did not finish by the deadline" };

/**
 * Drives one delegation from its recorded state to its end: sends the message, polls the peer's task, forwards its
 * questions, and cancels it if this task ends first. This task may park between any two of those steps.
 */
export class Delegation {
  private readonly session: Line;
  /** Aborts when this task starts to end. */
  private readonly ending = new AbortController();
  private wake: (() => void) | undefined;

  constructor(
    private readonly run: Run,
    peers: PeerHooks,
    private readonly record: DelegationRecord,
    private readonly request: Assignment,
  ) {
    this.session = new Line(run, peers, { ...request, chain: record.progress?.chain ?? request.chain });
  }

  async conclude(): Promise<void> {
    const { run, record } = this;
    const forget = run.onEnding(() => {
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
            ? await run.calls.perform("request", () => this.turn(), { begun: true })
            : undefined;
        const waits = run.is("running")
          ? (pause?.poll || pause?.need) && run.journal.inputs === inputs
          : !run.is("completing", "stopping");
        if (waits && !record.ended) await this.rest(pause ?? {});
      }
    } finally {
      forget();
    }
  }

  private async turn(): Promise<Pause | undefined> {
    const { run, record } = this;
    const { progress } = record;
    const unwanted =
      progress !== undefined && (run.is("completing", "stopping") || run.engine.clock.now() >= progress.deadline);
    try {
      if (unwanted) return await this.recall(progress);
      return await (progress && record.remote !== undefined ? this.look(progress, record.remote) : this.send());
    } catch (error) {
      if (error instanceof Lapsed && !unwanted) return { need: this.freshAuthority() };
      if (!(error instanceof Lapsed || error instanceof PeerError || error instanceof ClientError))
        throw run.fault(error);
      if (!unwanted && !(error instanceof Lapsed)) return this.setback(error, progress !== undefined);
      return void (await record.conclude({ effect: "unknown", failure: TIMED_OUT }, error));
    }
  }

  private async send(): Promise<undefined> {
    const { run, record, request } = this;
    const { engine, task } = run;
    const { peer } = await this.session.connect();
    const self = { name: engine.agent.name, url: engine.publicUrl() };
    if (!record.progress && loops(request.upstream, task.principal, self, peer)) {
      const failure: Failure = { code: "NOT_PERMITTED", problem: "would make the chain of delegations a loop" };
      return void (await record.conclude({ effect: "not_happened", failure }));
    }
    const open = await this.session.open("send");
    const deduplicates = repeatsSafely(open.connected.peer.pin.card);
    if (!record.progress) {
      const deadline = Math.min(engine.clock.now() + request.timeout, task.deadline ?? Number.POSITIVE_INFINITY);
      await record.begin({ deadline, chain: request.chain, deduplicates });
    } else if (!(record.progress.deduplicates && deduplicates) && !record.state.harmless) {
      const failure: Failure = {
        code: "PEER_UNAVAILABLE",
        problem: "may have received the message, and does not deduplicate",
      };
      return void (await record.conclude({ effect: "unknown", failure }));
    }
    await this.deliver(open, record.progress as Progress);
  }

  /** Sends the first message. Stores the peer's result, or else the id of the peer's task. */
  private async deliver(open: OpenLine, intent: Intent): Promise<Task | undefined> {
    const { run, record } = this;
    await run.confirmLease();
    const { task, message } = await this.sendMessage(open, this.message(intent), ({ id }) => {
      record.attach(id);
      return record.note({ since: run.engine.clock.now() });
    });
    if (!task) await record.conclude(answered(message?.parts ?? []));
    return record.ended ? undefined : task;
  }

  /** Sends the first message or an answer. Concludes the delegation if the peer's task has ended by then. */
  private async sendMessage(open: OpenLine, message: Message, onAccepted: SendOptions["onAccepted"]) {
    const { run, record } = this;
    const { deadline } = record.progress as Progress;
    const sent = await sendToPeer(open, message, { run, deadline, ending: this.ending.signal, onAccepted });
    const { task } = sent;
    if (task && isTerminal(task.status.state)) {
      record.attach(task.id);
      await record.conclude(conclusionOf(task));
    } else if (hasArtifacts(task)) await record.note({ hadArtifacts: true });
    return sent;
  }

  /** Builds the first message. Its id is the effect's key, so every attempt sends the same message. */
  private message({ deadline, chain }: Intent): Message {
    const { skill, parts } = this.request;
    const legate = { deadline: isoTime(deadline), ...chain };
    const metadata = { ...(skill !== undefined && { skillId: skill }), legate };
    return { messageId: this.record.state.key, role: "ROLE_USER", parts, metadata };
  }

  private async look({ since, deadline, hadArtifacts }: Progress, id: string): Promise<Pause | undefined> {
    const { run, record, session } = this;
    const open = await session.open("read");
    const timeout = Math.min(since + FOLLOW_MS, deadline) - run.engine.clock.now();
    const { signal } = this.ending;
    const task = await (timeout > 0 ? open.follow(id, { timeout, signal, hadArtifacts }) : open.get(id, hadArtifacts));
    if (task && isTerminal(task.status.state)) return void (await record.conclude(conclusionOf(task)));
    if (!task || run.is("completing", "stopping")) return { poll: {} };
    const interruption = { run, record, session, peer: this.request.peer, task };
    if (task.status.state === "TASK_STATE_INPUT_REQUIRED")
      return passQuestion(interruption, this.sendMessage.bind(this));
    return task.status.state === "TASK_STATE_AUTH_REQUIRED" ? passAuthorization(interruption) : { poll: {} };
  }

  /** An ending task cannot park, so it retries the cancel in memory in case the peer is restarting. */
  private recall(progress: Progress): Promise<undefined> {
    const until = Date.now() + (this.record.state.harmless ? 0 : RECALL_MS.most);
    const attempt = async (retries: number) => {
      if (retries > 0) await this.run.confirmLease();
      return this.withdraw(progress);
    };
    return retry(attempt, { when: isTransient, delay: () => RECALL_MS.every, until });
  }

  /** Cancels the peer's task, and records whether that task had any effect. */
  private async withdraw(progress: Progress): Promise<undefined> {
    const { record } = this;
    const open = await this.session.open("cancel");
    const id = record.remote ?? (progress.deduplicates ? (await this.trace(open, progress))?.id : undefined);
    if (record.ended) return;
    const found = id === undefined ? undefined : conclusionOf(await open.cancel(id));
    await record.conclude(found?.parts ? found : { effect: found?.effect ?? "unknown", failure: TIMED_OUT });
  }

  /**
   * Finds the peer's task after an interrupted send, without starting new work. It resends the message with an expired
   * deadline. If the original never arrived, this copy claims the message id and ends without running. If the original
   * did arrive, the peer reports ID_REUSED, and resending the original returns its task.
   */
  private trace(open: OpenLine, intent: Intent): Promise<Task | undefined> {
    return this.deliver(open, { ...intent, deadline: 0 }).catch((error) => {
      if (error instanceof ClientError && error.metadata.cause === "ID_REUSED") return this.deliver(open, intent);
      throw error;
    });
  }

  /** Polls again or concludes after a failed request. `begun` means that an earlier request may have arrived. */
  private async setback(error: PeerError | ClientError, begun: boolean): Promise<Pause | undefined> {
    const { run, record } = this;
    const { progress } = record;
    const inDoubt = begun || (error instanceof ClientError && error.delivery === "unknown");
    if (error instanceof ClientError && !error.fromAgent) this.session.distrust();
    if (progress && inDoubt && (mayPass(error) || this.session.outlivedToken(error))) {
      const repeats = progress.deduplicates && run.engine.clock.now() < progress.since + DOUBT_MS;
      if (record.remote || repeats) return { poll: {} };
    }
    // Best-effort cancel of the remote task.
    const id = record.remote;
    if (id !== undefined)
      await this.session
        .open("cancel")
        .then((open) => open.dismiss(id))
        .catch(() => {});
    await record.conclude({ effect: inDoubt ? "unknown" : "not_happened", failure: failureOf(error) }, error);
  }

  private freshAuthority(): Waiting {
    const prompt = "The credential for this task is no longer valid. Its owner must supply a fresh one to continue.";
    const wait: CredentialWait = { kind: "credential", name: AUTHORITY, scopes: [] };
    return credentialWaiting(this.run, AUTHORITY_SLOT, wait, prompt);
  }

  /** Resolves when the next poll is due or this task starts to end. Never resolves if the task parks first. */
  private rest({ poll, need }: Pause): Promise<void> {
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
